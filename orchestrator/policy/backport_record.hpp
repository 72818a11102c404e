// What a pull request into a backport's target says about that backport, whoever opened it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "policy/actions.hpp"

namespace regraft::policy {

struct BackportRecord {
  std::int64_t id = 0;
  BackportStatus status = BackportStatus::kPicked;
  std::string change{};  // Its key: "pr-123", or a short commit id.
  std::string onto{};
  std::vector<CommitId> sources{};
  std::optional<PullNumber> pull_request{};
  UnixTime updated_at = 0;
  CommitId commit{};  // The head of its branch.
};

struct TargetPullRequestSeen {
  enum class State { kOpen, kClosed, kMerged };

  PullRequestHead head;
  State state = State::kOpen;
  bool trusted = true;
  std::string branch{};
  std::string url{};
  std::vector<std::string> origins{};  // The commits that its own say they were picked from.
  UnixTime closed_at = 0;
};

[[nodiscard]] Decision<BackportRecord> reconcile(BackportRecord record,
                                                 const TargetPullRequestSeen& seen);

}  // namespace regraft::policy
