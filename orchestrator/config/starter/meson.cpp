// Meson: the options that switch tests on, and `meson test` with its JUnit report.
#include <fmt/core.h>

#include "config/starter/recipe.hpp"

namespace regraft::config::starter {

std::optional<Recipe> meson_recipe(const Tree& tree) {
  if (!tree.has({"meson.build"})) return std::nullopt;
  const std::string build = tree.build_folder();
  const std::string options = tree.text({"meson.options", "meson_options.txt"});
  std::string setup = "meson setup " + build;
  for (const std::string& name : captures(options, R"(^\s*option\s*\(\s*'([\w-]+)')")) {
    const std::optional<bool> wanted = value_for_tests(name);
    const auto types =
        captures(options, fmt::format(R"('{}'\s*,(?s:.*?)type\s*:\s*'(\w+)')", name));
    if (!wanted || types.empty()) continue;
    if (types.front() == "boolean") setup += fmt::format(" -D{}={}", name, *wanted);
    if (types.front() == "feature" && *wanted) setup += fmt::format(" -D{}=enabled", name);
  }
  Recipe recipe{.build = {setup, "meson compile -C " + build}};
  if (mentions(tree.text({"**/meson.build"}), R"(^\s*test\s*\()")) {
    // Its report does not name tests as its command line does, so each rerun runs them all.
    recipe.suites.push_back(
        {"meson", SuiteKind::kCommand,
         fmt::format("meson test -C {0} --print-errorlogs; status=$?; "
                     "cp {0}/meson-logs/testlog.junit.xml \"$REGRAFT_REPORT\"; exit $status",
                     build)});
  }
  return recipe;
}

}  // namespace regraft::config::starter
