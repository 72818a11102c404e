// Backporting: find what landed, pick it onto a new local branch for each target, and record it.
// flow/backport_verify.hpp then verifies the results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "flow/workspace.hpp"
#include "model/backport.hpp"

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
  Duration search_budget = std::chrono::seconds(10);  // For prerequisites, on each target.
  std::string requested_by{};
  forge::Forge* forge = nullptr;  // This repository's. Null: found from the remote when needed.
};

// What was asked for, apart from any target.
struct Change {
  std::string key;  // Names the branch and the record: "pr-123", or a short commit id.
  std::string title{};
  std::int64_t pull_request = 0;    // 0 unless the change is one pull request's.
  std::string pull_request_repo{};  // OWNER/NAME, where that is not this repository.
};

// Commits that make a conflicting change apply, proven by applying them.
struct Prerequisites {
  std::vector<CommitSummary> commits{};  // Oldest first; none can be left out.
  std::size_t lines = 0;                 // Added and removed by them all.
  bool out_of_time = false;              // The search was cut short.
};

struct Backport {
  Change change;
  std::string onto{};
  BackportStatus status = BackportStatus::kPicked;  // Picked, present, conflict or reverted.
  std::vector<CommitSummary> sources{};             // In the order of picking.
  CommitId base{};       // The target's commit that the branch starts from.
  std::string branch{};  // These three are empty unless the status is kPicked.
  CommitId commit{};
  std::string tree{};
  std::vector<Match> present{};  // Sources that the target already holds.
  std::vector<Match> guesses{};  // Sources that it may hold, judging by the subject alone.
  std::optional<CommitSummary> conflicting{};  // The source that does not apply.
  std::vector<Conflict> conflicts{};
  Prerequisites prerequisites{};  // With `with_prerequisites`, they are among the sources too.
  std::string resolved_for{};     // Another branch, whose resolution of this conflict applies here.
  std::vector<CommitSummary> reverted_by{};
  std::vector<CommitSummary> follow_ups{};  // Later fixes on trunk that were not taken.
  std::vector<std::string> warnings{};
  std::int64_t id = 0;  // Its row in the table `backports`.
};

// One result for each target, in order. Bad input is refused before any branch is made.
// Asking again gives the same branch, and the same commit while the target stands still.
[[nodiscard]] std::vector<Backport> backport(Workspace& workspace, const BackportRequest& request);

}  // namespace regraft::flow
