// From the changes that a user names to the commits that they mean.
#pragma once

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
};

// Reads `changes`, `targets`, `trunk` and `forge` of the request, and fetches what is lacking.
[[nodiscard]] NamedChange resolve_change(const Clone& clone, const BackportRequest& request);

}  // namespace regraft::flow
