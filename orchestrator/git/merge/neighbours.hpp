// The branch's files that trunk may have moved a file's code out of.
#pragma once

#include <string>
#include <vector>

#include "adapt/file.hpp"
#include "git/merge/quick_merge.hpp"

namespace regraft::git {

// Those of its type, in its folder or the one above, that differ between `sides.base` and
// `sides.ours`. Their text is from the tree `merged`.
[[nodiscard]] std::vector<adapt::Neighbour> neighbours_of(Repository& repository,
                                                          const MergeSides& sides,
                                                          const ObjectId& merged,
                                                          const std::string& path);

}  // namespace regraft::git
