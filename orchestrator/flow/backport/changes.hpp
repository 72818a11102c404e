// From the changes that a user names to the commits that they mean.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "flow/backport/backport.hpp"
#include "git/branches.hpp"

namespace regraft::flow {

// A request, with its names resolved to commits and branches.
struct NamedChange {
  Change change;
  std::vector<CommitId> commits{};  // Each once, in no order.
  git::Branch trunk{};              // The upstream's, for a change that only it has.
  std::vector<git::Branch> targets{};
  std::vector<std::string> warnings{};
  std::map<CommitId, std::string>
      pull_requests{};  // The key of the one that a commit was named by.
};

// Reads `changes`, `targets`, `trunk` and `forge` of the request, and fetches what is lacking.
[[nodiscard]] NamedChange resolve_change(const Clone& clone, const BackportRequest& request);

// A fix that only the upstream has is reverted, and followed up, there. `resolve_change` sees to
// that, except for a batch, of whose commits it knows only the new ones.
void prefer_upstream_trunk(const Clone& clone, NamedChange& named);

// Whether each of the commits is in trunk's history.
[[nodiscard]] bool holds_all(git::Repository& repository, const git::Branch& trunk,
                             const std::vector<CommitId>& commits);

}  // namespace regraft::flow
