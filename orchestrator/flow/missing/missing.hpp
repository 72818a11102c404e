// What a release branch lacks: follow-ups and reverts of what it holds, and backports that were
// asked for but have not landed.
#pragma once

#include <string>
#include <vector>

#include "flow/clone/clone.hpp"
#include "model/backport.hpp"
#include "store/open.hpp"

namespace regraft::flow {

struct MissingRequest {
  std::string onto;     // A branch. With `record` off, any revision.
  std::string trunk{};  // As for a backport.
  // Only rows about these trunk commits. None: all.
  std::vector<CommitId> about{};
  bool record = true;  // Keep the answer for the dashboard, and note which backports have landed.
};

[[nodiscard]] MissingReport find_missing(const Clone& clone, store::LazyDatabase& store,
                                         const MissingRequest& request);

}  // namespace regraft::flow
