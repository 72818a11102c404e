// Aligning lines as git does when it merges: the histogram diff, which libgit2 does not offer.
//
// Where text repeats or has moved, other diffs align it otherwise, and the merges that follow from
// them can be clean and still not git's. So every choice here, ties included, is the one git makes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "git/merge/line_diff.hpp"

namespace regraft::git {

// The text and those that it is compared with must outlive this, and pass `is_diffable`.
class HistogramDiff {
 public:
  explicit HistogramDiff(std::string_view base);

  // In order. Nothing where git turns to another algorithm, or the comparison would be slow.
  [[nodiscard]] std::optional<std::vector<Hunk>> hunks_to(std::string_view text) const;

 private:
  // The slot of `first_lines_` that holds this line, or where it would go.
  [[nodiscard]] std::size_t slot_of(std::string_view line) const;
  // Lines that the base lacks get kinds past its own.
  [[nodiscard]] std::vector<std::int32_t> kinds_of(
      const std::vector<std::string_view>& lines) const;

  std::string_view base_;
  std::vector<std::string_view> lines_;
  std::vector<std::int32_t> kinds_;        // For each line, the number of the first one like it.
  std::vector<std::int32_t> first_lines_;  // A hash table of those numbers.
};

}  // namespace regraft::git
