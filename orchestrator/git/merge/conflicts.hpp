// Reading what `git merge-tree` says about conflicts.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "adapt/file.hpp"
#include "git/tree.hpp"
#include "model/backport.hpp"

namespace regraft::git {

inline constexpr std::string_view kBinaryConflict =
    "Both sides changed it, and it is binary or marked -merge.";

// What git calls the two sides, in messages and in markers.
struct MergeLabels {
  std::string ours;
  std::string theirs;
};

// A conflicting file's three versions. Some may be absent.
struct Stages {
  Node base{};
  Node ours{};
  Node theirs{};
};

// From the output of `-z` that follows the tree's id. By path.
[[nodiscard]] std::map<std::string, Stages> parse_stages(std::string_view output);
// From the output of `-z` that follows the tree's id. Sorted by path, and never empty.
[[nodiscard]] std::vector<Conflict> parse_conflicts(std::string_view output,
                                                    const MergeLabels& labels);
// From a merged file. Long hunks are cut short, and only the first ones are returned.
[[nodiscard]] std::vector<ConflictHunk> parse_conflict_hunks(std::string_view text,
                                                             const MergeLabels& labels);

// From a file merged in the style diff3. The conflicts point into `text`, and their markers say
// "branch", "base" and "change". Empty where the markers cannot be told from the file's own lines.
[[nodiscard]] std::vector<adapt::Piece> parse_pieces(std::string_view text,
                                                     const MergeLabels& labels);
[[nodiscard]] std::size_t count_conflict_markers(std::string_view text);

}  // namespace regraft::git
