#include "adapt/moved.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace regraft::adapt {
namespace {

constexpr std::size_t kTraceLines = 5;
// Lines above and below that must match too, the surest first.
constexpr std::array<std::pair<std::size_t, std::size_t>, 6> kContexts = {
    {{3, 3}, {2, 2}, {1, 1}, {3, 0}, {0, 3}, {0, 0}}};

}  // namespace

std::optional<std::size_t> apply_moved(const Stray& stray, std::span<const Haystack> haystacks) {
  const Lines& file = *stray.file;
  const std::string whole = text_of(file);
  for (const auto& [above, below] : kContexts) {
    const std::size_t begin = stray.begin - std::min(above, stray.begin);
    const LineSpan lines = slice(file, begin, std::min(stray.end + below, file.size()));
    const std::string sought = text_of(lines);
    const bool is_telling = std::ranges::count_if(lines, is_distinctive) >= 2 ||
                            (stray.begin != stray.end && trim(sought).size() >= 40);
    if (!is_telling || places_of(sought, whole).size() != 1) continue;

    std::vector<std::pair<std::size_t, std::size_t>> found;
    for (std::size_t index = 0; index < haystacks.size(); ++index) {
      const auto& [text, on_trunk, on_branch] = haystacks[index];
      const std::vector<std::size_t> places = places_of(sought, *text);
      if (places.empty() || has_text(on_trunk, sought)) continue;
      if (on_branch && !has_text(*on_branch, sought)) continue;
      for (const std::size_t place : places) found.emplace_back(index, place);
    }
    if (found.size() > 1) return std::nullopt;
    if (found.empty()) continue;
    const auto [index, place] = found.front();
    haystacks[index].text->replace(place + text_of(slice(file, begin, stray.begin)).size(),
                                   text_of(slice(file, stray.begin, stray.end)).size(),
                                   stray.added);
    return index;
  }
  return std::nullopt;
}

bool has_trace_of(const Stray& stray, std::string_view text, std::string_view on_trunk) {
  const Lines& file = *stray.file;
  const std::size_t end = std::min(stray.end + kTraceLines, stray.absent_end);
  for (std::size_t at = std::max(stray.begin, stray.absent_begin + kTraceLines) - kTraceLines;
       at < end; ++at) {
    const std::string_view line = trim(file[at]);
    const auto is_it = [&](std::string_view other) { return trim(other) == line; };
    if (line.size() >= 20 && is_distinctive(line) && has_text(text, line) &&
        !has_text(on_trunk, line) && std::ranges::count_if(file, is_it) == 1) {
      return true;
    }
  }
  return false;
}

}  // namespace regraft::adapt
