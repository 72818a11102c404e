// Checking whether the backports that were asked for have landed.
#pragma once

#include <set>
#include <vector>

#include "flow/backport/target.hpp"

namespace regraft::flow {

// Those that are open, and those of which `tip`, the target's, may have lost something.
[[nodiscard]] std::vector<store::StoredBackport> unsettled_requests(
    Progress& progress, git::Picker& picker, std::vector<store::StoredBackport> requests,
    const CommitId& tip);

// The sources of these that the repository has, for a Target's history.
[[nodiscard]] std::vector<CommitId> known_sources(
    git::Repository& repository, const std::vector<store::StoredBackport>& requests);

// Of a batch's commits, those that reached the target with its branch, however that was merged,
// and have not been undone.
[[nodiscard]] std::set<CommitId> landed_items(Target& target, const store::StoredBackport& stored);

struct RequestState {
  BackportStatus status;
  std::vector<const git::Entry*> lacking{};  // The sources that are still to land.
  // Lost with those, on which they build. Tried alone, they may seem to be present.
  std::vector<const git::Entry*> dependents{};
  std::vector<BackportItem> items{};  // Those that were left out may have arrived another way.
};

// An unsettled request as the branch, trunk and the marks now stand.
[[nodiscard]] RequestState state_of_request(Target& target, const store::StoredBackport& stored);

void record_state(store::Database& database, const Backport& request, const RequestState& state);

}  // namespace regraft::flow
