// A watched branch's run is left to finish, and the pushes that arrived meanwhile are then verified
// together, against the last commit that was decided.

#include "policy/check_steps.hpp"
#include "policy/notices.hpp"

namespace regraft::policy {

void follow_moved_branch(CheckDecision& decision) {
  Check& check = decision.state;
  check.comparison = {.target = std::get<subject::Branch>(check.subject).name,
                      .head = check.tip,
                      .base = check.decided == check.tip ? CommitId() : check.decided};
  start_afresh(decision);
}

void on_event(CheckDecision& decision, const BranchSeen& seen) {
  Check& check = decision.state;
  if (seen.tip == check.tip) return;
  check.tip = seen.tip;
  if (check.decided.empty() || seen.decided_is_lost) check.decided = seen.before;
  if (check.phase != Phase::kRunning) return follow_moved_branch(decision);
  const CommitId& running = check.comparison.head;
  decision.actions.emplace_back(
      EndPending{check.subject, notices::kSuperseded, {running, seen.tip}});
  if (seen.tip != running) {
    decision.actions.emplace_back(MarkPending{check.subject, seen.tip, "Queued"});
  }
}

}  // namespace regraft::policy
