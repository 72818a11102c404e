// Reading what `git merge-tree` says about conflicts.
#pragma once

#include <string_view>
#include <vector>

#include "model/backport.hpp"

namespace regraft::git {

// What git calls the two sides, in messages and in markers.
struct MergeLabels {
  std::string ours;
  std::string theirs;
};

// From the output of `-z --name-only` that follows the tree's id. Sorted by path, and never empty.
[[nodiscard]] std::vector<Conflict> parse_conflicts(std::string_view output,
                                                    const MergeLabels& labels);
// From a merged file. Long hunks are cut short, and only the first ones are returned.
[[nodiscard]] std::vector<ConflictHunk> parse_conflict_hunks(std::string_view text,
                                                             const MergeLabels& labels);

}  // namespace regraft::git
