// The commits that landed for a pull request.
#pragma once

#include <vector>

#include "git/history/log.hpp"
#include "git/history/message.hpp"
#include "git/picker.hpp"

namespace regraft::git {

struct LandedCommit {
  CommitId id;
  Landing landing;
};

// The commits of `revisions` that say they landed a pull request of this number, in any
// repository. Oldest first.
[[nodiscard]] std::vector<LandedCommit> find_landings(Repository& repository,
                                                      const std::vector<std::string>& revisions,
                                                      std::int64_t number,
                                                      const Wordings& wordings);

// What to pick for a landed commit: the commits that a merge brought, where picking those gives
// all that the merge did, and otherwise the commit itself.
[[nodiscard]] std::vector<CommitId> commits_landed_by(Picker& picker, const CommitId& id);

}  // namespace regraft::git
