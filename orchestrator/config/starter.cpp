#include "config/starter.hpp"

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace regraft::config {
namespace {

std::string toml_string(std::string_view text) {
  const std::string escaped = replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"");
  return "\"" + replace_all(escaped, "\n", "\\n") + "\"";
}

// A setting with its comment. With no value it is an example, commented out.
std::string starter_setting(std::string_view comment, std::string_view key,
                            const std::string& value, std::string_view example) {
  return fmt::format("\n# {}\n{}{} = {}\n", comment, value.empty() ? "# " : "", key,
                     value.empty() ? example : value);
}

std::string toml_list(std::vector<std::string> items) {
  for (std::string& item : items) item = toml_string(item);
  return items.empty() ? "" : "[" + join(items, ", ") + "]";
}

std::string starter_build(const Survey& survey) {
  if (survey.cmake) {
    return "build = \"cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build "
           "--parallel $(nproc)\"\n";
  }
  return survey.make ? "build = \"make -j$(nproc)\"\n" : "# build = \"./build.sh\"\n";
}

std::string starter_platforms(const Survey& survey) {
  std::string text =
      "\n# A platform is a way to build and run. Its commands run in the checkout's root.\n";
  if (!survey.cuda && !survey.hip) return text + "[platform.host]\n" + starter_build(survey);
  for (const auto& [found, name] : {std::pair{survey.cuda, "cuda"}, {survey.hip, "rocm"}}) {
    if (!found) continue;
    text += fmt::format(
        "[platform.{0}]\nneeds = [\"{0}\"]  # Labels that its runner must have.\n"
        "optional = {1}  # When true, it is left out where no runner has them.\n{2}\n",
        name, survey.cuda && survey.hip, starter_build(survey));
  }
  return text + "# To test without a GPU as well:\n# [platform.host]\n";
}

std::string starter_suites(const Survey& survey) {
  std::string text =
      "\n# A suite is a command that runs tests. With `paths = [\"src/**\"]` it is selected only "
      "when\n"
      "# one of those changed.\n";
  const auto suite = [&text](std::string_view name, std::string_view kind, std::string_view run) {
    text += fmt::format("[suite.{}]\nkind = \"{}\"\nrun = \"{}\"\ntimeout = \"30m\"\n", name, kind,
                        run);
  };
  if (survey.ctest) suite("ctest", "ctest", "ctest --test-dir build");
  if (survey.ctest && survey.pytest) text += "\n";
  if (survey.pytest) suite("pytest", "pytest", "python3 -m pytest");
  if (!survey.ctest && !survey.pytest && survey.has_tests()) {
    suite("make", "command", "make " + survey.make_test);
    text += "report = false  # It is one test, judged by its exit status.\n";
  }
  if (survey.has_tests()) return text;
  return text +
         "# [suite.unit]\n# kind = \"gtest\"  # Or \"ctest\", \"pytest\" or \"command\".\n"
         "# run = \"build/unit_tests\"\n";
}

}  // namespace

std::string starter_project(const Survey& survey) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? text : toml_string(text);
  };
  std::string text = "# What Regraft builds and tests before it calls a backport safe.\n";
  if (!survey.release_branches.empty()) {
    text += fmt::format("# A release branch that lacks this file uses the work tree's: {}.\n",
                        printable(join(survey.release_branches, ", ")));
  }
  text +=
      starter_setting("Where fixes land first.", "trunk", unless_empty(survey.trunk), "\"main\"");
  text += starter_setting("For a fork, the repository that its fixes come from.", "upstream",
                          unless_empty(survey.upstream), "\"https://github.com/OWNER/NAME\"");
  text +=
      starter_setting("What --prove lays over the old code, to see a fix's tests fail without it.",
                      "test_paths", toml_list(survey.test_paths), "[\"tests/**\"]");
  text += starter_setting("Changes that need no test.", "ignore_paths",
                          toml_list(survey.ignore_paths), "[\"docs/**\"]");
  return text + starter_platforms(survey) + starter_suites(survey);
}

}  // namespace regraft::config
