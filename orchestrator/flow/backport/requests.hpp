// Checking whether the backports that were asked for have landed.
#pragma once

#include <vector>

#include "flow/backport/target.hpp"

namespace regraft::flow {

// Those that were picked or conflicted, and that the branch was last seen without. Closing a
// pull request settles nothing: the fix may land another way, or be forgotten.
[[nodiscard]] std::vector<store::StoredBackport> open_requests_for(store::Database& database,
                                                                   const std::string& repository,
                                                                   const std::string& onto);
// The sources of these that the repository has, for a Target's history.
[[nodiscard]] std::vector<CommitId> known_sources(
    git::Repository& repository, const std::vector<store::StoredBackport>& requests);

struct RequestState {
  BackportStatus status;
  std::vector<const git::Entry*> lacking{};  // The sources that are still to land.
};

// An open request as the branch, trunk and the marks now stand.
[[nodiscard]] RequestState state_of_request(Target& target, const Backport& request);

}  // namespace regraft::flow
