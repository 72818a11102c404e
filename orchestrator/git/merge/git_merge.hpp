// The three-way merge of trees by `git merge-tree`: renames, merge drivers and conflicts.
#pragma once

#include "git/merge/quick_merge.hpp"

namespace regraft::git {

[[nodiscard]] Merged merge_with_git(Repository& repository, Attributes& attributes,
                                    const MergeSides& sides);

}  // namespace regraft::git
