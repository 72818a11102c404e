// A suite's `run` as a list of steps, where it is plain enough to be read without a shell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regraft::runner {

struct ShellStep {
  std::vector<std::string> words;  // As written, with their quotes. Never empty.
  std::string separator{};         // What follows: "&&", ";", or nothing at the end.

  [[nodiscard]] std::string text() const;
  // It only sets up the shell or a folder, as `cd` and `export` do.
  [[nodiscard]] bool only_prepares() const;
  // The place of the word that names this program, in any folder; else the number of words.
  [[nodiscard]] std::size_t word_naming(std::string_view program) const;
  [[nodiscard]] bool starts(std::string_view program) const {
    return word_naming(program) < words.size();
  }
  // The same, but not where the word may name a target of something else, as in `make pytest`.
  [[nodiscard]] bool surely_starts(std::string_view program) const;
};

// Steps joined by `&&`, `;` or line breaks. What stands in parentheses is part of a word. Empty for
// a script with any other control flow, a comment or a here-document.
[[nodiscard]] std::vector<ShellStep> steps_of(std::string_view script);
[[nodiscard]] std::string script_of(const std::vector<ShellStep>& steps);

// Where the last command of a list or pipeline starts.
[[nodiscard]] std::size_t last_command_of(std::string_view script);
// One program and its arguments, with no operator, redirection or assignment.
[[nodiscard]] bool is_simple_command(std::string_view script);

// Something after an `||` could start tests again, as `|| exit 1` and `|| status=$?` cannot.
[[nodiscard]] bool may_retry(std::string_view script);

// The word without its quotes. Nothing is expanded.
[[nodiscard]] std::string unquoted(std::string_view word);

// The script ends by starting this program, and nothing before that could be a test.
[[nodiscard]] bool starts_only(std::string_view script, std::string_view program);

}  // namespace regraft::runner
