// The files that differ between two trees. Folders that are the same are never opened.
#pragma once

#include <string>
#include <vector>

#include "git/object_store.hpp"

namespace regraft::git {

inline constexpr int kMaxTreeDepth = 512;

// Neither side is a folder.
struct FileChange {
  std::string path;
  Node before;
  Node after;
};

// Sorted by path. Renames are not detected.
[[nodiscard]] std::vector<FileChange> diff_trees(ObjectStore& objects, const ObjectId& before,
                                                 const ObjectId& after);

// The tree with `node` at `path`, not yet kept. A folder that this empties goes too.
[[nodiscard]] ObjectId with_node(ObjectStore& objects, const ObjectId& tree, std::string_view path,
                                 const Node& node);

// Refuses folders nested deeper than kMaxTreeDepth, with an input error.
void check_depth(std::string_view folder);
[[nodiscard]] std::string_view file_name(std::string_view path);

}  // namespace regraft::git
