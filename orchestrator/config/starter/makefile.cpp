#include "config/starter/makefile.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"

namespace regraft::config::starter {
namespace {

using MakeVariables = std::map<std::string, std::string, std::less<>>;

// Values were expanded when they were assigned, so one pass is enough.
std::string expand_variables(std::string_view text, const MakeVariables& variables) {
  constexpr std::size_t kMaxBytes = 65'536;
  std::string expanded;
  for (std::size_t at = 0; at < text.size() && expanded.size() < kMaxBytes; ++at) {
    if (text.substr(at, 2) == "$(" || text.substr(at, 2) == "${") {
      const std::size_t end = std::min(text.find_first_of(")}$ ", at + 2), text.size());
      const auto variable = variables.find(text.substr(at + 2, end - at - 2));
      if (variable != variables.end() && end < text.size() && contains(")}", text.substr(end, 1))) {
        expanded += variable->second;
        at = end;
        continue;
      }
    }
    expanded += text[at];
  }
  return expanded;
}

std::vector<std::string> expanded_words(std::string_view text, const MakeVariables& variables) {
  const std::string expanded = expand_variables(text, variables);
  const std::vector<std::string_view> words = split_words(expanded);
  return {words.begin(), words.end()};
}

}  // namespace

Makefile parse_makefile(std::string_view text) {
  static const RE2 kAssignment(R"(\s*(?:export\s+|override\s+)?([\w.]+)\s*([:?+]*)=\s*(.*))",
                               RE2::Latin1);
  static const RE2 kRule(R"(([^:=]+)::?([^=;]*)(?:;(.*))?)", RE2::Latin1);
  Makefile makefile;
  MakeVariables variables;
  std::vector<std::string> targets;
  // A few variables can multiply a short file into any number of words.
  std::size_t room = 4'000'000;
  const auto spend = [&](std::string_view used) { room -= std::min(room, used.size() + 1); };
  const auto add_command = [&](std::string_view command) {
    command.remove_prefix(std::min(command.size(), command.find_first_not_of(" \t@-+")));
    if (command.empty() || command.starts_with('#')) return;
    for (const std::string& target : targets) {
      if (room == 0) return;
      spend(makefile.rules[target].recipe.emplace_back(
          replace_all(expand_variables(command, variables), "$@", target)));
    }
  };
  const std::string joined = replace_all(replace_all(text, "\r\n", "\n"), "\\\n", " ");
  for (const std::string_view whole : split_lines(joined)) {
    const std::string line(whole.substr(0, whole.find('#')));
    std::string left;
    std::string middle;
    std::string right;
    if (whole.starts_with('\t')) {
      add_command(whole);
    } else if (RE2::FullMatch(line, kAssignment, &left, &middle, &right)) {
      const std::string value = expand_variables(trim(right), variables);
      variables[left] = middle == "+" ? variables[left] + " " + value : value;
      targets.clear();
    } else if (RE2::FullMatch(line, kRule, &left, &middle, &right)) {
      targets = expanded_words(left, variables);
      const std::string needs = expand_variables(middle, variables);
      for (const std::string& target : targets) {
        if (room == 0) break;
        spend(target);
        spend(needs);
        std::vector<std::string>& prerequisites = makefile.rules[target].prerequisites;
        for (const std::string_view word : split_words(needs)) prerequisites.emplace_back(word);
        if (makefile.default_goal.empty() && !target.starts_with('.') && !contains(target, "%")) {
          makefile.default_goal = target;
        }
      }
      add_command(right);
    }
  }
  if (const auto goal = variables.find(".DEFAULT_GOAL"); goal != variables.end()) {
    makefile.default_goal = goal->second;
  }
  return makefile;
}

}  // namespace regraft::config::starter
