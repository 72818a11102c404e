#include "policy/backport_record.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace regraft::policy {
namespace {

using PullState = TargetPullRequestSeen::State;

// Anybody can name a branch or write an origin line, so an outsider's word counts once it is
// merged.
bool resolves_conflict(const BackportRecord& record, const TargetPullRequestSeen& seen) {
  const auto is_picked = [&](const CommitId& source) {
    return std::ranges::any_of(
        seen.origins, [&](const std::string& origin) { return source.hex().starts_with(origin); });
  };
  // What `regraft backport` calls its branch, with dashes where git cannot have the slashes.
  const bool has_its_name =
      replace_all(seen.branch, "/", "-") ==
      replace_all(fmt::format("backport/{}/{}", record.onto, record.change), "/", "-");
  return record.status == BackportStatus::kConflict && batch_name(record.change).empty() &&
         (seen.state == PullState::kMerged || (seen.state == PullState::kOpen && seen.trusted)) &&
         (has_its_name ||
          (!record.sources.empty() && std::ranges::all_of(record.sources, is_picked)));
}

// A bot lands a pull request by pushing and closing it, so `closed` may yet be found on the branch.
BackportStatus status_for(PullState state) {
  if (state == PullState::kMerged) return BackportStatus::kLanded;
  return state == PullState::kOpen ? BackportStatus::kPicked : BackportStatus::kClosed;
}

}  // namespace

Decision<BackportRecord> reconcile(BackportRecord record, const TargetPullRequestSeen& seen) {
  // A batch's pull request with another head may lack some of its changes: only the target can
  // tell.
  const bool may_lack_some =
      !batch_name(record.change).empty() && seen.head.commit != record.commit;
  const PullState state =
      seen.state == PullState::kMerged && may_lack_some ? PullState::kClosed : seen.state;
  const bool is_merged = state == PullState::kMerged;
  const bool is_picked =
      record.status == BackportStatus::kPicked || record.status == BackportStatus::kClosed;
  // A try that came after the merge did not find the change on the branch: it has been reverted.
  if (is_merged && !is_picked && seen.closed_at < record.updated_at) return {std::move(record)};
  Actions actions;
  const bool is_its_own = record.pull_request == seen.head.number;
  const bool follows = is_its_own ? is_picked || is_merged : resolves_conflict(record, seen);
  if (follows && !is_its_own) {
    record.pull_request = seen.head.number;
    actions.emplace_back(LinkBackport{record.id, seen.head, seen.branch, seen.url});
  }
  if (follows && record.status != status_for(state)) {
    record.status = status_for(state);
    actions.emplace_back(SetBackportStatus{record.id, record.status});
  }
  return {std::move(record), std::move(actions)};
}

}  // namespace regraft::policy
