// Which commits a named batch is to hold: those that it has, and a request's additions and drops.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "flow/backport/changes.hpp"
#include "store/backports.hpp"

namespace regraft::flow {

struct Members {
  std::vector<BackportItem> items{};  // The dropped ones too.
  std::set<CommitId> chosen{};        // Those that the request's switches concern.
  store::BatchSettings settings{};
  std::optional<store::StoredBackport> before{};  // The batch as it was recorded.
};

// How the request names this target: "origin/release/1" for "release/1", say. Its own name if the
// request does not.
[[nodiscard]] std::string name_of_target(const BackportRequest& request, const std::string& onto);

// Fills in what a request may leave to its batch: the target, and trunk.
[[nodiscard]] BackportRequest with_batch_defaults(const Clone& clone, store::LazyDatabase& store,
                                                  BackportRequest request);

// Dropping what the batch does not hold is an input error, as is a new batch with no change.
[[nodiscard]] Members members_of_batch(const Clone& clone, store::LazyDatabase& store,
                                       const NamedChange& named, const git::Branch& target,
                                       const BackportRequest& request);

}  // namespace regraft::flow
