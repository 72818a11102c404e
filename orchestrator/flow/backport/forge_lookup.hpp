// Asking a forge what landed for a pull request, where history does not say.
#pragma once

#include <string>
#include <vector>

#include "flow/clone/clone.hpp"
#include "forge/forge.hpp"

namespace regraft::flow {

// For a merged pull request: its merge, its squash, or each of its rebased commits, oldest first.
// They are fetched from `remote` if need be.
[[nodiscard]] std::vector<CommitId> commits_merged_for(const Clone& clone, forge::Forge& forge,
                                                       const forge::PullRequest& pull,
                                                       const std::string& remote);

}  // namespace regraft::flow
