#include "runner/shell_list.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "base/text.hpp"

namespace regraft::runner {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// The length of the word that starts `text`, or zero where that is no plain word.
std::size_t word_length(std::string_view text) {
  char quote = 0;
  int depth = 0;
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const char letter = text[at];
    const bool follows_redirection = at > 0 && (text[at - 1] == '>' || text[at - 1] == '<');
    if (letter == '\\' && quote != '\'') {
      if (quote == 0 && depth == 0 && text.substr(at + 1).starts_with('\n')) return 0;
      ++at;
    } else if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == '\'' || letter == '"' || letter == '`') {
      quote = letter;
    } else if (letter == '(' || letter == ')') {
      depth += letter == '(' ? 1 : -1;
    } else if (depth == 0 &&
               (contains(" \t\n;", {&letter, 1}) || (letter == '&' && !follows_redirection))) {
      break;
    }
  }
  return quote == 0 && depth == 0 ? std::min(at, text.size()) : 0;
}

bool is_plain(const ShellStep& step) {
  const std::string& first = step.words.front();
  return !is_among(first, {"if", "for", "while", "until", "case", "function", "{", "[[", "!"}) &&
         std::ranges::none_of(step.words,
                              [](const std::string& word) {
                                return word.starts_with('#') || word.ends_with("()") ||
                                       contains(word, "<<") || contains(word, "||") ||
                                       contains(word, "$?");
                              }) &&
         !step.words.back().ends_with('|');
}

}  // namespace

std::string ShellStep::text() const { return join(words, " "); }

bool ShellStep::only_prepares() const {
  return is_among(words.front(), {"cd", "export", "unset", "set", ".", "source", "echo", "mkdir",
                                  "rm", "ulimit", "umask"});
}

std::size_t ShellStep::word_naming(std::string_view program) const {
  if (only_prepares()) return words.size();
  for (std::size_t at = 0; at < words.size() && words[at] != "install"; ++at) {
    const std::string word = unquoted(words[at]);
    if (!contains(word, "=") && word.substr(word.rfind('/') + 1) == program) return at;
  }
  return words.size();
}

bool ShellStep::surely_starts(std::string_view program) const {
  const auto has_targets = [](const std::string& word) {
    return is_among(word, {"make", "ninja", "just", "tox", "nox"}) || word.ends_with(".sh");
  };
  const auto named = words.begin() + static_cast<std::ptrdiff_t>(word_naming(program));
  return named != words.end() && std::none_of(words.begin(), named, has_targets);
}

std::vector<ShellStep> steps_of(std::string_view script) {
  std::vector<ShellStep> steps;
  std::vector<std::string> words;
  const auto end_step = [&](const char* separator) {
    if (!words.empty()) steps.push_back({std::exchange(words, {}), separator});
  };
  while (!script.empty()) {
    std::size_t length = 1;
    if (script.starts_with("&&")) {
      end_step("&&");
      length = 2;
    } else if (script.starts_with("\\\n")) {
      length = 2;
    } else if (script.front() == ';' || script.front() == '\n') {
      end_step(";");
    } else if (script.front() != ' ' && script.front() != '\t') {
      length = word_length(script);
      if (length == 0) return {};
      words.emplace_back(script.substr(0, length));
    }
    script.remove_prefix(length);
  }
  end_step("");
  if (steps.empty() || !std::ranges::all_of(steps, is_plain)) return {};
  steps.back().separator.clear();
  return steps;
}

std::string script_of(const std::vector<ShellStep>& steps) {
  std::string script;
  for (const ShellStep& step : steps) {
    script += step.text();
    if (&step != &steps.back()) script += step.separator == ";" ? "; " : " && ";
  }
  return script;
}

bool may_retry(std::string_view script) {
  for (std::size_t at = script.find("||"); at != std::string_view::npos; at = script.find("||")) {
    script = trim(script.substr(at + 2));
    const std::string_view command = trim(script.substr(0, script.find_first_of(";&|)}\n")));
    const std::string_view word = command.substr(0, command.find_first_of(" \t"));
    const bool only_assigns = word == command && contains(word, "=");
    if (!only_assigns &&
        !is_among(word, {"exit", "return", "break", "continue", "true", "false", ":", "echo"})) {
      return true;
    }
  }
  return false;
}

std::string unquoted(std::string_view word) {
  std::string text;
  char quote = 0;
  for (std::size_t at = 0; at < word.size(); ++at) {
    const char letter = word[at];
    if (letter == '\\' && quote == 0 && at + 1 < word.size()) {
      text += word[++at];
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else {
      text += letter;
    }
  }
  return text;
}

bool starts_only(std::string_view script, std::string_view program) {
  const std::vector<ShellStep> steps = steps_of(script);
  return !steps.empty() && steps.back().surely_starts(program) &&
         !steps.back().words.front().starts_with('(') &&
         std::all_of(steps.begin(), steps.end() - 1,
                     [](const ShellStep& step) { return step.only_prepares(); });
}

}  // namespace regraft::runner
