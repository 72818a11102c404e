#include "config/starter/render.hpp"

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace regraft::config::starter {
namespace {

std::string toml_string(std::string_view text) {
  const std::string escaped = replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"");
  return "\"" + replace_all(escaped, "\n", "\\n") + "\"";
}

// A setting with its comment. With no value it is an example, commented out.
std::string commented_setting(std::string_view comment, std::string_view key,
                              const std::string& value, std::string_view example) {
  return fmt::format("\n# {}\n{}{} = {}\n", comment, value.empty() ? "# " : "", key,
                     value.empty() ? example : value);
}

std::string toml_list(std::vector<std::string> items) {
  for (std::string& item : items) item = toml_string(item);
  return items.empty() ? "" : "[" + join(items, ", ") + "]";
}

std::string build_settings(const Recipe& recipe) {
  std::string text = recipe.build.empty()
                         ? "# build = \"./build.sh\"\n"
                         : fmt::format("build = {}\n", toml_string(join(recipe.build, " && ")));
  for (const auto& [name, value] : recipe.env) {
    text += fmt::format("env.{} = {}\n", name, toml_string(value));
  }
  return text;
}

std::string platform_tables(const Proposal& proposal) {
  std::string text =
      "\n# A platform is a way to build and run. Its commands run in the checkout's root.\n";
  for (const std::string& note : proposal.recipe.notes) text += "# " + printable(note) + "\n";
  const std::string build = build_settings(proposal.recipe);
  if (!proposal.cuda && !proposal.hip) return text + "[platform.host]\n" + build;
  for (const auto& [found, name] : {std::pair{proposal.cuda, "cuda"}, {proposal.hip, "rocm"}}) {
    if (!found) continue;
    text += fmt::format(
        "[platform.{0}]\nneeds = [\"{0}\"]  # Labels that its runner must have.\n"
        "optional = {1}  # When true, it is left out where no runner has them.\n{2}\n",
        name, proposal.cuda && proposal.hip, build);
  }
  return text + "# To test without a GPU as well:\n# [platform.host]\n";
}

std::string_view kind_word(SuiteKind kind) {
  switch (kind) {
    case SuiteKind::kGtest:
      return "gtest";
    case SuiteKind::kCtest:
      return "ctest";
    case SuiteKind::kPytest:
      return "pytest";
    case SuiteKind::kBazel:
      return "bazel";
    case SuiteKind::kCommand:
      break;
  }
  return "command";
}

std::string suite_tables(const std::vector<Suite>& suites) {
  std::vector<std::string> tables;
  tables.reserve(suites.size());
  for (const Suite& suite : suites) {
    tables.push_back(fmt::format(
        "[suite.{}]\nkind = \"{}\"\nrun = {}\ntimeout = \"30m\"\n{}", suite.name,
        kind_word(suite.kind), toml_string(suite.run),
        suite.report ? "" : "report = false  # It is one test, judged by its exit status.\n"));
  }
  if (tables.empty()) {
    tables.emplace_back(
        "# [suite.unit]\n# kind = \"gtest\"  # Or \"ctest\", \"pytest\", \"bazel\" or "
        "\"command\".\n"
        "# run = \"build/unit_tests\"\n");
  }
  return "\n# A suite is a command that runs tests. With `paths = [\"src/**\"]` it is selected "
         "only "
         "when\n# one of those changed.\n" +
         join(tables, "\n");
}

}  // namespace

std::string render_project(const Survey& survey) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? text : toml_string(text);
  };
  std::string text = "# What Regraft builds and tests before it calls a backport safe.\n";
  if (!survey.release_branches.empty()) {
    text += fmt::format("# A release branch that lacks this file uses the work tree's: {}.\n",
                        printable(join(survey.release_branches, ", ")));
  }
  text +=
      commented_setting("Where fixes land first.", "trunk", unless_empty(survey.trunk), "\"main\"");
  text += commented_setting("For a fork, the repository that its fixes come from.", "upstream",
                            unless_empty(survey.upstream), "\"https://github.com/OWNER/NAME\"");
  text += commented_setting(
      "What --prove lays over the old code, to see a fix's tests fail without it.", "test_paths",
      toml_list(survey.proposal.test_paths), "[\"tests/**\"]");
  text += commented_setting("Changes that need no test.", "ignore_paths",
                            toml_list(survey.proposal.ignore_paths), "[\"docs/**\"]");
  return text + platform_tables(survey.proposal) + suite_tables(survey.proposal.recipe.suites);
}

}  // namespace regraft::config::starter
