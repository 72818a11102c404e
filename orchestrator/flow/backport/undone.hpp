// Backports that a target had, and has lost by a revert or a reset.
#pragma once

#include <vector>

#include "git/picker.hpp"
#include "store/backports.hpp"

namespace regraft::flow {

struct LostSources {
  std::vector<CommitId> commits{};
  bool was_reverted = false;  // A commit took one out. Otherwise the target's history lacks them.
  std::vector<CommitId>
      dependents{};  // They would apply again once the lost ones before them are back.
};

// Of a request that the target once had: the sources of which nothing is left at
// `tip`. A clone that has yet to fetch the merge of its pull request has lost none.
[[nodiscard]] LostSources lost_sources(git::Picker& picker, const store::StoredBackport& request,
                                       const CommitId& tip);

}  // namespace regraft::flow
