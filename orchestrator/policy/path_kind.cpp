#include "policy/path_kind.hpp"

#include <re2/re2.h>

namespace regraft::policy {

PathKind kind_of_path(std::string_view path) {
  static const RE2 kFragment(
      R"((?i)(^|/)((changelogs?|change?s|news)(\.d)?|newsfragments|release-?notes?|\.changeset)/)",
      RE2::Latin1);
  // Not `testing/`, `spec/` or `test.c`, which some projects ship.
  static const RE2 kTest(R"((?i)(^|/)(tests?|testsuite|selftests?|unittests)/|[_-]tests/)"
                         R"(|(^|/)(test[_-]|tst-|tests\.)[^/]*$|[._-](tests?|unittest)\.\w+$)",
                         RE2::Latin1);
  static const RE2 kDocument(
      R"((?i)(^|/)(docs?|man|documentation)/|\.(md|rst|adoc)$|(^|/)(changelog|news)$)",
      RE2::Latin1);
  if (RE2::PartialMatch(path, kFragment)) return PathKind::kFragment;
  if (RE2::PartialMatch(path, kTest)) return PathKind::kTest;
  if (RE2::PartialMatch(path, kDocument)) return PathKind::kDocument;
  return path.starts_with('.') ? PathKind::kTooling : PathKind::kCode;
}

}  // namespace regraft::policy
