#include "runner/suite_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/process.hpp"
#include "base/text.hpp"

namespace regraft::runner {
namespace {

// Where the last command of a list or pipeline starts, and whether anything is redirected.
struct ShellShape {
  std::size_t last_command = 0;
  bool redirects = false;
};

ShellShape shape_of(std::string_view command) {
  ShellShape shape;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    if (letter == '\\' && quote != '\'') {
      ++at;
    } else if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
    } else if (letter == '<' || letter == '>') {
      shape.redirects = true;
      if (command.substr(at + 1).starts_with('&')) ++at;
    } else if (std::string_view(";&|()\n").find(letter) != std::string_view::npos) {
      shape.last_command = at + 1;
    }
  }
  return shape;
}

// pytest cannot be given a JUnit id, so this asks for tests whose names hold each word of it.
std::string pytest_keywords(std::string_view test) {
  std::string text(test);
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
  const std::size_t parameters = std::min(test.find('['), test.size());
  const std::size_t last_dot = test.rfind('.', parameters);
  // Folders are not keywords, so of the dotted name only the function and its owner count.
  const std::size_t owner =
      last_dot == std::string_view::npos || last_dot == 0 ? 0 : test.rfind('.', last_dot - 1) + 1;
  std::vector<std::string> words;
  for (const std::string_view word : split_words(std::string_view(text).substr(owner))) {
    if (word != "and" && word != "or" && word != "not") words.emplace_back(word);
  }
  return join(words, " and ");
}

}  // namespace

bool is_simple_command(std::string_view command) {
  command = trim(command);
  const ShellShape shape = shape_of(command);
  const std::string_view first = command.substr(0, command.find_first_of(" \t"));
  return shape.last_command == 0 && !shape.redirects && !contains(first, "=") && first != "exec" &&
         first != "." && first != "!";
}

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
    for (const char letter : test) filter += contains(":-*\n", {&letter, 1}) ? '?' : letter;
  }
  return filter;
}

std::string ctest_pattern(const std::vector<std::string>& tests) {
  std::string pattern;
  for (const std::string& test : tests) {
    pattern += pattern.empty() ? "^" : "|^";
    for (const char letter : test) {
      if (contains("\\^$.[]()|*+?", {&letter, 1})) pattern += '\\';
      pattern += letter;
    }
    pattern += '$';
  }
  return pattern;
}

bool takes_gtest_flags(std::string_view run) {
  run = trim(run);
  const std::size_t last = shape_of(run).last_command;
  if (last == 0 || contains(run.substr(last), "--gtest_")) return true;
  const std::string_view before = trim(run.substr(0, last));
  return before.starts_with("cd ") && before.ends_with("&&") &&
         shape_of(before.substr(0, before.size() - 2)).last_command == 0;
}

std::string reproduce_command(const config::Platform& platform, const config::Suite& suite,
                              const std::string& test) {
  Environment variables = suite.env;
  variables.insert(platform.env.begin(), platform.env.end());
  std::vector<std::string> arguments;
  std::string before;
  if (suite.kind == config::SuiteKind::kCommand && suite.report) {
    before = fmt::format("printf {} >tests.txt && ",
                         test.empty() ? "''" : "'%s\\n' " + shell_quote(test));
  } else if (!test.empty() && suite.report) {
    if (suite.kind == config::SuiteKind::kCtest) {
      arguments = {"--output-on-failure", "-R", ctest_pattern({test})};
    } else if (suite.kind == config::SuiteKind::kPytest) {
      arguments = {"-k", pytest_keywords(test)};
    } else if (takes_gtest_flags(suite.run)) {
      arguments = {"--gtest_filter=" + gtest_filter({test})};
    } else {
      variables["GTEST_FILTER"] = gtest_filter({test});
    }
  }
  std::string assignments =
      before.empty() ? "" : R"(REGRAFT_TESTS="$PWD/tests.txt" REGRAFT_REPORT="$PWD/report.xml" )";
  for (const auto& [name, value] : variables) {
    assignments += fmt::format("{}={} ", name, shell_quote(value));
  }
  const std::string command = suite_command(suite, arguments);
  // A command that expands a variable must find it already set.
  const bool needs_shell =
      !assignments.empty() && (!is_simple_command(command) || contains(command, "$"));
  return before + assignments + (needs_shell ? "sh -c " + shell_quote(command) : command);
}

}  // namespace regraft::runner
