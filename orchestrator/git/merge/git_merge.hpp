// The three-way merge of trees by `git merge-tree`: renames, merge drivers and conflicts.
#pragma once

#include <vector>

#include "git/merge/quick_merge.hpp"
#include "model/backport.hpp"

namespace regraft::git {

struct Merged {
  ObjectId tree;  // With conflicts, it holds their markers.
  std::vector<Conflict> conflicts{};
  bool by_git = false;  // Otherwise its diff is known to be the change's own.

  [[nodiscard]] bool clean() const { return conflicts.empty(); }
};

[[nodiscard]] Merged merge_with_git(Repository& repository, Attributes& attributes,
                                    const MergeSides& sides);

}  // namespace regraft::git
