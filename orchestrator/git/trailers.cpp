#include "git/trailers.hpp"

#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::git {
namespace {

constexpr std::string_view kOriginPrefix = "(cherry picked from commit ";
constexpr std::size_t kMaxDifferenceLines = 80;
constexpr std::string_view kAdaptedLine = "Adapted-by: Regraft";
constexpr std::string_view kSignOffPrefix = "Signed-off-by: ";

bool is_trailer_line(std::string_view line) {
  std::size_t end = 0;
  while (end < line.size() &&
         (std::isalnum(static_cast<unsigned char>(line[end])) != 0 || line[end] == '-')) {
    ++end;
  }
  return end > 0 && trim(line.substr(end)).starts_with(':');
}

// git's rule: the last paragraph, which is not the first, holds only trailers, or a quarter of it
// does and git itself could have written one of them.
bool ends_in_trailers(std::string_view message) {
  const std::vector<std::string_view> lines = split_lines(message);
  int trailers = 0;
  int others = 0;
  int indented = 0;  // These continue the line above them.
  bool by_git = false;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    if (trim(*line).empty()) {
      others += indented;
      return trailers > 0 && (others == 0 || (by_git && trailers * 3 >= others));
    }
    if (line->starts_with(' ') || line->starts_with('\t')) {
      ++indented;
      continue;
    }
    const bool own = line->starts_with(kOriginPrefix) || line->starts_with(kSignOffPrefix);
    by_git = by_git || own;
    if (own || is_trailer_line(*line)) {
      ++trailers;
    } else {
      others += 1 + indented;
    }
    indented = 0;
  }
  return false;
}

std::string with_last_line(std::string_view message, std::string_view line) {
  message = message.substr(0, message.find_last_not_of(" \t\r\n") + 1);
  if (message.empty()) return fmt::format("{}\n", line);
  return fmt::format("{}\n{}{}\n", message, ends_in_trailers(message) ? "" : "\n", line);
}

}  // namespace

std::string with_origin_line(std::string_view message, std::string_view commit) {
  return with_last_line(message, fmt::format("{}{})", kOriginPrefix, commit));
}

std::string with_adaptations(std::string_view message, const std::vector<Adaptation>& adaptations) {
  if (adaptations.empty()) return std::string(message);
  message = message.substr(0, message.find_last_not_of(" \t\r\n") + 1);
  const std::size_t end =
      ends_in_trailers(message) ? std::min(message.rfind("\n\n"), message.size()) : message.size();
  std::string text = fmt::format("{}\n\nThis did not apply as it was. Regraft adapted it:\n\n",
                                 message.substr(0, end));
  // Indented, so that no line reads as a trailer, a comment or the start of a patch.
  const std::string described = describe(adaptations, kMaxDifferenceLines);
  for (const std::string_view line : split_lines(described)) text += fmt::format("  {}\n", line);
  text += message.substr(std::min(end + 1, message.size()));
  return with_last_line(text, kAdaptedLine);
}

bool says_adapted(std::string_view message, std::string_view source) {
  return contains(message, fmt::format("\n{}\n{}{})", kAdaptedLine, kOriginPrefix, source));
}

std::string with_sign_off(std::string_view message, std::string_view who) {
  return with_last_line(message, fmt::format("{}{}", kSignOffPrefix, who));
}

}  // namespace regraft::git
