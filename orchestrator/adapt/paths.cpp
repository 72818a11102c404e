#include "adapt/paths.hpp"

#include <algorithm>
#include <initializer_list>

#include "base/text.hpp"

namespace regraft::adapt {
namespace {

bool has_any(const std::string& path, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(path, part); });
}

// So that "/doc/" finds a first folder, and ".md/" an ending.
std::string between_slashes(std::string_view path) { return "/" + to_lower(path) + "/"; }

bool is_test_path(std::string_view path) {
  return has_any(between_slashes(path),
                 {"/test/", "/tests/", "/selftest/", "/testsuite/", "/unittests/", "/checks/",
                  "-tests/", "_tests/", "/test_", "/test-", "/tst-", "_test.", ".test.", "/test.",
                  "/tests.", "_tests.", "_unittest."});
}

}  // namespace

bool is_supporting_path(std::string_view path) {
  return is_test_path(path) ||
         has_any(between_slashes(path),
                 {"/doc/", "/docs/", "/man/", "/changelog/", "/changelogs/", "/news/", "/.github/",
                  "/.gitlab-ci", "/.ci/", ".md/", ".rst/", ".adoc/"});
}

}  // namespace regraft::adapt
