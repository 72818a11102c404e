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

// The place of the `)` that matches the `(` at `at`, or the end.
std::size_t closing_parenthesis(std::string_view text, std::size_t at) {
  for (int depth = 0; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) break;
  }
  return at;
}

// What the shell reads as syntax, each letter in its place: whatever is quoted or escaped becomes
// `_`, as does the `&` of a redirection. A line's continuation becomes two backslashes. A comment
// stays, as does a quote that is never closed.
std::string syntax_of(std::string_view script) {
  std::string syntax(script);
  const auto fill = [&](std::size_t from, std::size_t to, char letter) {
    syntax.replace(from, to - from + 1, to - from + 1, letter);
  };
  char quote = 0;
  std::size_t opened = 0;
  for (std::size_t at = 0; at < script.size(); ++at) {
    const char letter = script[at];
    const char before = at == 0 ? '\n' : syntax[at - 1];
    if (letter == '\\' && quote != '\'') {
      const std::size_t last = std::min(at + 1, script.size() - 1);
      fill(at, last, script[last] == '\n' ? '\\' : '_');
      at = last;
    } else if (quote == '"' && before == '$' && letter == '(') {  // It has quotes of its own.
      at = closing_parenthesis(script, at);
    } else if (quote != 0) {
      if (letter != quote) continue;
      fill(opened, at, '_');
      quote = 0;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
      opened = at;
    } else if (letter == '#' && contains(" \t\n;", {&before, 1})) {
      at = std::min(script.find('\n', at), script.size());
    } else if (letter == '&' && (before == '>' || before == '<')) {
      syntax[at] = '_';
    }
  }
  return syntax;
}

// The length of the word that starts `syntax`, or zero where that is no plain word.
std::size_t word_length(std::string_view syntax) {
  std::size_t at = 0;
  for (; at < syntax.size() && !contains(" \t\n;&", syntax.substr(at, 1)); ++at) {
    if (contains("'\"\\)", syntax.substr(at, 1))) return 0;
    if (syntax[at] == '`') {
      at = syntax.find('`', at + 1);
    } else if (syntax[at] == '(') {
      at = closing_parenthesis(syntax, at);
    }
    if (at >= syntax.size()) return 0;
  }
  return at;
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
  const std::string syntax = syntax_of(script);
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
      length = word_length(std::string_view(syntax).substr(syntax.size() - script.size()));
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

std::size_t last_command_of(std::string_view script) {
  const std::size_t last = syntax_of(script).find_last_of(";&|()\n");
  return last == std::string::npos ? 0 : last + 1;
}

bool is_simple_command(std::string_view script) {
  script = trim(script);
  const std::string_view first = script.substr(0, script.find_first_of(" \t"));
  return syntax_of(script).find_first_of(";&|()\n<>") == std::string::npos &&
         !contains(first, "=") && !is_among(first, {"exec", ".", "!"});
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
