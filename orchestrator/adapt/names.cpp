#include "adapt/names.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.hpp"

namespace regraft::adapt {
namespace {

bool is_name_byte(char byte) { return is_word({&byte, 1}); }

std::size_t find_word(std::string_view text, std::string_view word, std::size_t from = 0) {
  auto at = find_text(text, word, from);
  for (; at != std::string_view::npos; at = find_text(text, word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_name_byte(text[at - 1])) &&
        (end == text.size() || !is_name_byte(text[end]))) {
      break;
    }
  }
  return at;
}

bool has_word(std::string_view text, std::string_view word) {
  return find_word(text, word) != std::string_view::npos;
}

// snake_case or camelCase.
bool is_compound(std::string_view word) {
  const auto hump = std::ranges::adjacent_find(word, [](unsigned char left, unsigned char right) {
    return std::islower(left) != 0 && std::isupper(right) != 0;
  });
  return is_word(word) && word.size() > 3 && (contains(word, "_") || hump != word.end());
}

}  // namespace

std::string_view without_comment(std::string_view line) {
  line = trim(line);
  if (line.starts_with("* ")) return {};
  return line.substr(0, std::min({line.find("//"), line.find("/*"), line.find("# ")}));
}

Lines foreign_names(std::string_view text, const Versions& file) {
  std::set<std::string_view> names;
  for (const std::string_view line : lines_of(text)) {
    for (const std::string_view word : tokens_of(without_comment(line))) {
      if (is_compound(word)) names.insert(word);
    }
  }
  Lines foreign;
  std::ranges::copy_if(names, std::back_inserter(foreign), [&](std::string_view name) {
    return !has_word(file.ours, name) && has_word(file.base, name);
  });
  return foreign;
}

std::string_view branch_name_for(std::string_view name, const Versions& file) {
  const Lines ours = lines_of(file.ours);
  std::set<std::string_view> candidates;
  for (const std::string_view line : lines_of(file.base)) {
    const std::size_t at = find_word(line, name);
    if (at == std::string_view::npos || !is_distinctive(renamed(line, name, ""))) continue;
    for (const std::string_view other : ours) {
      if (other.size() <= at || !other.starts_with(line.substr(0, at))) continue;
      const std::string_view word = tokens_of(other.substr(at)).front();
      if (is_word(word) && renamed(line, name, word) == other && !has_word(file.base, word) &&
          !has_word(file.theirs, word)) {
        candidates.insert(word);
      }
    }
  }
  return candidates.size() == 1 ? *candidates.begin() : "";
}

std::string renamed(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t copied = 0;
  for (auto at = find_word(text, from); at != std::string_view::npos;
       at = find_word(text, from, copied)) {
    result.append(text.substr(copied, at - copied)).append(to);
    copied = at + from.size();
  }
  return result.append(text.substr(copied));
}

}  // namespace regraft::adapt
