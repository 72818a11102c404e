#include "flow/backport/need.hpp"

#include <algorithm>

#include "git/history/needless.hpp"

namespace regraft::flow {

void judge_need(Target& target, const std::set<CommitId>& fellows, Backport& result) {
  const bool conflicts = result.status == BackportStatus::kConflict;
  if (!target.has_whole_history() || (!conflicts && result.status != BackportStatus::kPicked))
    return;
  git::NeedQuestion question{{},
                             target.branch().commit,
                             [&](const git::Entry& commit) {
                               return fellows.contains(commit.id) || target.holds(commit) ||
                                      target.guess(commit);
                             },
                             conflicts};
  for (const CommitSummary& source : result.sources) {
    if (std::ranges::count(result.present, source.id, &Match::source) > 0) continue;
    question.sources.push_back(&target.history().at(source.id));
  }
  result.not_needed = git::why_needless(target.history(), target.picker(), question);
}

}  // namespace regraft::flow
