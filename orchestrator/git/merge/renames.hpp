// What git did about files that have another name on the branch.
#pragma once

#include <string>
#include <vector>

#include "git/merge/quick_merge.hpp"
#include "model/backport.hpp"

namespace regraft::git {

struct FollowedRenames {
  std::vector<std::string> from;  // Paths that the change edits and the branch lacks.
  std::vector<std::string> to;    // Paths that only the branch has, and the merge edited.
};

[[nodiscard]] FollowedRenames followed_renames(ObjectStore& objects, const MergeSides& sides,
                                               const ObjectId& merged);

// Where the branch has identical copies of a moved file, git patches whichever it meets first.
// That is a conflict here, unless the file's name tells them apart.
[[nodiscard]] std::vector<Conflict> ambiguous_renames(ObjectStore& objects, const MergeSides& sides,
                                                      const ObjectId& merged);

}  // namespace regraft::git
