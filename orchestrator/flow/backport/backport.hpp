// Backporting: find what landed, pick it onto a new local branch for each target, and record it.
// flow/backport/deliver.hpp goes on to verify and publish.
#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "flow/clone/clone.hpp"
#include "model/backport.hpp"
#include "store/open.hpp"

namespace regraft::forge {
class Forge;
}

namespace regraft::flow {

// Neither history nor the forge knows a commit for the pull request. An input error.
class NotLanded : public Error {
 public:
  explicit NotLanded(const std::string& message) : Error(Kind::kInput, message) {}
};

struct BackportRequest {
  std::vector<std::string> changes;  // Commits, ranges, "#123", "OWNER/REPO#123" and URLs.
  std::vector<std::string> targets;  // Branches, local or a remote's.
  std::string trunk{};               // Empty: the configuration's, else the default branch.
  bool force = false;                // Pick even what is reverted, or seems to be present.
  bool with_prerequisites = false;
  bool with_follow_ups = false;
  bool with_resolutions = false;  // Use what a person resolved for another branch.
  bool sign_off = false;
  bool will_verify = false;  // So a bad or absent configuration is refused before a branch is made.
  Duration search_budget = std::chrono::seconds(10);  // For prerequisites, on each target.
  std::string requested_by{};
  forge::Forge* forge = nullptr;  // This repository's. Null: found from the remote when needed.
  // Adds `changes`, which may then be none, to the batch of this name. `force` and the other
  // switches concern those changes, or all of the batch's where none is named.
  std::string batch{};
  std::vector<std::string> drops{};  // Changes to take out of it.
  bool drop_culprits = false;        // Also those that are, or come to be, blamed for a regression.
  bool adapt = false;                // Propose a resolution where git conflicts.
};

// One result for each target, in order. Bad input is refused before any branch is made.
// Asking again gives the same branch, and the same commit while the target stands still.
[[nodiscard]] std::vector<Backport> pick_backports(const Clone& clone, store::LazyDatabase& store,
                                                   const BackportRequest& asked);

}  // namespace regraft::flow
