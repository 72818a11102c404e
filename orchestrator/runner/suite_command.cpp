#include "runner/suite_command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "runner/shell_list.hpp"
#include "triage/test_ids.hpp"

namespace regraft::runner {
namespace {

// With `any` in place of each part of the id that may vary.
template <class Escape>
std::string pattern_of(std::string_view test, std::string_view any, Escape escape) {
  std::string pattern;
  const std::vector<std::string_view> parts = triage::steady_parts(test);
  for (const std::string_view& part : parts) {
    if (&part != &parts.front()) pattern += any;
    for (const char letter : part) escape(pattern, letter);
  }
  return pattern;
}

}  // namespace

std::string suite_command(const config::Suite& suite, const std::vector<std::string>& arguments) {
  std::string command(trim(suite.run));
  if (!arguments.empty()) command += " " + shell_join(arguments);
  if (suite.wrapper.empty()) return command;
  // Tools such as valgrind watch only the program that they start, so no shell comes between
  // where none is needed.
  if (!is_simple_command(suite.run)) command = "sh -c " + shell_quote(command);
  return fmt::format("{} {}", trim(suite.wrapper), command);
}

std::string gtest_filter(const std::vector<std::string>& tests) {
  std::string filter;
  for (const std::string& test : tests) {
    if (!filter.empty()) filter += ':';
    // A filter has no escapes: `?` stands in for what it would take as syntax.
    filter += pattern_of(test, "*", [](std::string& text, char letter) {
      text += contains(":-*\n", {&letter, 1}) ? '?' : letter;
    });
  }
  return filter;
}

std::string ctest_pattern(const std::vector<std::string>& tests) {
  std::string pattern;
  for (const std::string& test : tests) {
    pattern += pattern.empty() ? "^" : "|^";
    pattern += pattern_of(test, ".*", [](std::string& text, char letter) {
      if (contains("\\^$.[]()|*+?", {&letter, 1})) text += '\\';
      text += letter;
    });
    pattern += '$';
  }
  return pattern;
}

bool takes_gtest_flags(std::string_view run) {
  run = trim(run);
  const std::size_t last = last_command_of(run);
  if (last == 0 || contains(run.substr(last), "--gtest_")) return true;
  const std::string_view before = trim(run.substr(0, last));
  return before.starts_with("cd ") && before.ends_with("&&") &&
         last_command_of(before.substr(0, before.size() - 2)) == 0;
}

bool flags_reach_every_program(std::string_view run) {
  return takes_gtest_flags(run) &&
         std::ranges::count(steps_of(run), false, &ShellStep::only_prepares) == 1;
}

std::string with_argument_for_each_program(std::string_view run, std::string_view argument) {
  std::vector<ShellStep> steps = steps_of(run);
  if (steps.empty()) return fmt::format("{} {}", trim(run), shell_quote(argument));
  for (ShellStep& step : steps) {
    if (step.only_prepares()) continue;
    if (std::string& word = step.words.front(); word.starts_with('(') && word.ends_with(')')) {
      word = "(" + with_argument_for_each_program(word.substr(1, word.size() - 2), argument) + ")";
    } else {
      step.words.insert(std::ranges::find(step.words, "|"), shell_quote(argument));
    }
  }
  return script_of(steps);
}

std::string with_ctest_arguments(std::string_view run, const ArgumentsOf& arguments_of) {
  std::vector<ShellStep> steps = steps_of(run);
  std::size_t count = 0;
  for (ShellStep& step : steps) {
    if (!step.starts("ctest") || step.words.front().starts_with('(')) continue;
    step.words.insert(std::ranges::find(step.words, "|"), shell_join(arguments_of(count++)));
  }
  return count > 0 ? script_of(steps)
                   : fmt::format("{} {}", trim(run), shell_join(arguments_of(0)));
}

std::string with_pytest_node(std::string_view run, std::size_t session,
                             const std::vector<std::string>& paths, std::string_view node) {
  std::vector<ShellStep> kept;
  for (ShellStep& step : steps_of(run)) {
    if (!step.surely_starts("pytest")) {
      if (!step.only_prepares()) return {};  // It may start sessions of its own.
      kept.push_back(std::move(step));
    } else if (session > 0) {
      --session;
    } else {
      std::vector<std::string>& words = step.words;
      const auto first = static_cast<std::ptrdiff_t>(step.word_naming("pytest")) + 1;
      if (words.front().starts_with('(')) return {};
      for (const std::string& path : paths) {
        const auto last = std::find_if(words.rbegin(), words.rend() - first,
                                       [&](const auto& word) { return unquoted(word) == path; });
        if (last == words.rend() - first) return {};  // A glob or a variable named it.
        words.erase(std::next(last).base());
      }
      words.insert(words.begin() + first, shell_quote(node));
      kept.push_back(std::move(step));
      return script_of(kept);
    }
  }
  return {};
}

}  // namespace regraft::runner
