#include "runner/reproduce.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/process.hpp"
#include "base/text.hpp"
#include "results/places.hpp"
#include "runner/bazel_command.hpp"
#include "runner/shell_list.hpp"
#include "runner/suite_command.hpp"
#include "triage/test_ids.hpp"

namespace regraft::runner {
namespace {

using Commands = std::vector<std::string>;

std::string one_line_word(std::string_view text) {
  if (!contains(text, "\n")) return shell_quote(text);
  return fmt::format(R"sh("$(printf %b {})")sh",
                     shell_quote(replace_all(replace_all(text, "\\", "\\\\"), "\n", "\\n")));
}

// A user's script as one command of a `&&` list. It gets a shell of its own where it would break
// the list, or change the shell for the commands that follow.
std::string as_command(std::string_view script, bool is_last) {
  script = trim(script);
  const std::vector<ShellStep> steps = steps_of(script);
  const bool fits = !steps.empty() && !contains(script, "\n") &&
                    std::ranges::none_of(steps, [&](const ShellStep& step) {
                      const std::string& first = step.words.front();
                      return step.separator == ";" ||
                             (!is_last && (step.only_prepares() || first == "exec" ||
                                           first == "exit" || contains(step.words.back(), "=")));
                    });
  return fits ? script_of(steps) : "sh -c " + one_line_word(script);
}

void add_exports(const Environment& variables, Commands& commands) {
  if (variables.empty()) return;
  std::string& command = commands.emplace_back("export");
  for (const auto& [name, value] : variables)
    command += fmt::format(" {}={}", shell_quote(name), one_line_word(value));
}

Commands check_out_and_build(const Revision& revision, const config::Platform& platform) {
  Commands commands = {"tmp=$(mktemp -d)",
                       R"(git worktree add -q --detach "$tmp/t" )" + shell_quote(revision.commit),
                       R"(cd "$tmp/t")"};
  if (!revision.merged.empty())
    commands.push_back("git merge -q --no-ff --no-commit " + shell_quote(revision.merged));
  commands.emplace_back("git submodule -q update --init --recursive");
  Environment variables = platform.env;
  variables.try_emplace("REGRAFT_PLATFORM", platform.name);
  add_exports(variables, commands);
  for (const std::string& script : {platform.prepare, platform.build}) {
    if (!trim(script).empty()) commands.push_back(as_command(script, false));
  }
  return commands;
}

std::string in_subshell(const Commands& commands) { return "(" + join(commands, " && ") + ")"; }

// A Python pattern for the node ids that --junitxml would give this id.
std::string node_id_pattern(std::string_view test) {
  const std::size_t group = test.rfind('@');
  if (group != std::string_view::npos && !contains(test.substr(group), "]"))
    test = test.substr(0, group);
  std::string pattern;
  bool in_parameters = false;
  const std::vector<std::string_view> parts = triage::steady_parts(test);
  for (const std::string_view& part : parts) {
    if (&part != &parts.front()) pattern += ".*";
    for (const char letter : part) {
      in_parameters = in_parameters || letter == '[';
      if (letter == '.' && !in_parameters) {
        pattern += R"((\.py)?\W+)";
        continue;
      }
      if (contains(R"(\^$.[]{}()|*+?")", {&letter, 1})) pattern += '\\';
      pattern += letter;
    }
  }
  return pattern + "(@.*)?";
}

// Where no node id can be put into `run`, a plug-in of a few lines selects the test.
void select_by_plugin(config::Suite& suite, std::string_view test, Commands& commands) {
  std::vector<std::string> lines = {
      "import re",
      fmt::format("def pytest_collection_modifyitems(items): items[:] = [i for i in items if "
                  R"(re.fullmatch(r"{}", i.nodeid)])",
                  node_id_pattern(test))};
  if (!starts_only(suite.run, "pytest")) {
    lines.emplace_back(
        "def pytest_sessionfinish(session): session.exitstatus = 0 if session.exitstatus == 5 "
        "else session.exitstatus");
  }
  commands.push_back(fmt::format(R"(printf '%s\n' {} >"$tmp/one_test.py")", shell_join(lines)));
  commands.emplace_back(R"(export tmp PYTHONPATH="$tmp${PYTHONPATH:+:$PYTHONPATH}" )"
                        R"(PYTEST_PLUGINS="one_test${PYTEST_PLUGINS:+,$PYTEST_PLUGINS}")");
  suite.run = replace_all(suite.run, "PYTHONPATH=", "PYTHONPATH=$tmp:");
}

void select_for_bazel(config::Suite& suite, const std::string& test) {
  std::vector<std::string> arguments = {"--test_output=errors", "--test_env=REGRAFT_PLATFORM"};
  std::vector<std::string> targets;
  if (!test.empty()) targets.emplace_back(results::listed_id(test));
  if (std::string filter = bazel_filter({test}); !filter.empty()) arguments.push_back(filter);
  suite.run = bazel_command(suite, [&](std::size_t) { return arguments; }, targets);
  suite.wrapper.clear();
}

void write_test_list(const std::string& test, Commands& commands) {
  const std::string words =
      replace_all(shell_quote(test), triage::kCheckoutInId, R"('"$PWD"')");  // `<` is quoted.
  commands.emplace_back(
      R"(export REGRAFT_TESTS="$tmp/tests.txt" REGRAFT_REPORT="$tmp/report.xml")");
  commands.push_back(
      fmt::format(R"({} >"$REGRAFT_TESTS")", test.empty() ? ":" : R"(printf '%s\n' )" + words));
}

}  // namespace

std::string reproduce_build(const Revision& revision, const config::Platform& platform) {
  return in_subshell(check_out_and_build(revision, platform));
}

std::string reproduce_test(const Revision& revision, const config::Platform& platform,
                           config::Suite suite, const std::string& test,
                           const std::string& narrowed) {
  const std::string name(suite.report ? results::shared_name(test) : "");
  Commands commands = check_out_and_build(revision, platform);
  add_exports(suite.env, commands);
  std::vector<std::string> arguments;
  if (suite.kind == config::SuiteKind::kCommand || !suite.report) {
    if (suite.report || contains(suite.run, "REGRAFT_")) write_test_list(name, commands);
  } else if (suite.kind == config::SuiteKind::kBazel) {
    suite = with_env_for_bazel(std::move(suite), platform);
    select_for_bazel(suite, name);
  } else if (name.empty()) {
    // The whole suite.
  } else if (!narrowed.empty()) {
    suite.run = narrowed;
  } else if (suite.kind == config::SuiteKind::kPytest) {
    select_by_plugin(suite, name, commands);
  } else if (suite.kind == config::SuiteKind::kCtest) {
    suite.run = with_ctest_arguments(suite.run, [&](std::size_t) {
      return std::vector<std::string>{"--output-on-failure", "-R", ctest_pattern({name})};
    });
  } else {
    // The variable passes through a script that drops its arguments; the flag overrides one in
    // `run`.
    add_exports({{"GTEST_FILTER", gtest_filter({name})}}, commands);
    if (takes_gtest_flags(suite.run)) arguments = {"--gtest_filter=" + gtest_filter({name})};
  }
  commands.push_back(as_command(suite_command(suite, arguments), true));
  return in_subshell(commands);
}

}  // namespace regraft::runner
