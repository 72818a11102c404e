// The lines in which two texts differ.
#pragma once

#include <string_view>
#include <vector>

namespace regraft::git {

inline constexpr std::size_t kContextLines = 3;

// Whole lines, pointing into the two texts. One side may be empty.
struct Hunk {
  std::string_view before;
  std::string_view after;
};

// In order. Both texts must pass `is_diffable`.
[[nodiscard]] std::vector<Hunk> diff_lines(std::string_view before, std::string_view after);
// Not binary in git's eyes, and of a size that is quick to compare.
[[nodiscard]] bool is_diffable(std::string_view text);

// `part` of `text`, with up to `lines` more lines on each side.
[[nodiscard]] std::string_view with_context(std::string_view text, std::string_view part,
                                            std::size_t lines);
[[nodiscard]] std::size_t offset_in(std::string_view text, std::string_view part);
[[nodiscard]] std::size_t count_lines(std::string_view text);

}  // namespace regraft::git
