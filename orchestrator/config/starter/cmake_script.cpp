#include "config/starter/cmake_script.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace regraft::config::starter {
namespace {

// Removes and returns what comes before `end`, and removes that too.
std::string_view take_until(std::string_view& text, std::string_view end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(text.size(), taken.size() + end.size()));
  return taken;
}

// "]==]" for a text that starts with "[==[", else nothing.
std::string bracket_end(std::string_view text) {
  const std::size_t second = text.find_first_not_of('=', 1);
  if (!text.starts_with('[') || second == std::string_view::npos || text[second] != '[') return {};
  return "]" + std::string(second - 1, '=') + "]";
}

struct CmakeToken {
  std::string_view text;
  bool is_parenthesis = false;
};

std::vector<CmakeToken> cmake_tokens(std::string_view text) {
  std::vector<CmakeToken> tokens;
  while (!(text = text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n")))).empty()) {
    if (text.front() == '#') {
      const std::string end = bracket_end(text.substr(1));
      take_until(text, end.empty() ? "\n" : end);
    } else if (const std::string end = bracket_end(text); !end.empty()) {
      text.remove_prefix(end.size());
      tokens.push_back({take_until(text, end)});
    } else if (text.front() == '(' || text.front() == ')') {
      tokens.push_back({text.substr(0, 1), true});
      text.remove_prefix(1);
    } else {
      const std::size_t quotes = text.front() == '"' ? 1 : 0;
      const std::string_view stops = quotes == 1 ? "\"" : " \t\r\n()#\"";
      std::size_t size = quotes;
      while (size < text.size() && stops.find(text[size]) == std::string_view::npos) {
        size += text[size] == '\\' ? 2 : 1;
      }
      tokens.push_back({text.substr(quotes, size - quotes)});
      text.remove_prefix(std::min(text.size(), size + quotes));
    }
  }
  return tokens;
}

}  // namespace

std::vector<CmakeCommand> parse_cmake(std::string_view text) {
  std::vector<CmakeCommand> commands;
  std::string_view name;
  std::size_t depth = 0;
  for (const CmakeToken& token : cmake_tokens(text)) {
    if (!token.is_parenthesis) {
      if (depth > 0) commands.back().arguments.emplace_back(token.text);
      name = token.text;
    } else if (token.text == "(") {
      if (depth++ == 0) commands.push_back({to_lower(name)});
    } else if (depth > 0) {
      --depth;
    }
  }
  constexpr std::size_t kMaxConditions = 256;  // Each command has a copy.
  std::vector<std::string> conditions;
  std::vector<std::size_t> starts;  // Of each open `if`, in `conditions`.
  for (CmakeCommand& command : commands) {
    command.conditions = conditions;
    if (command.name == "if") starts.push_back(conditions.size());
    if (starts.empty()) continue;
    if (command.name == "if" || command.name == "elseif") {
      std::ranges::copy(command.arguments, std::back_inserter(conditions));
      conditions.resize(std::min(conditions.size(), kMaxConditions));
    } else if (command.name == "endif") {
      conditions.resize(starts.back());
      starts.pop_back();
    }
  }
  return commands;
}

}  // namespace regraft::config::starter
