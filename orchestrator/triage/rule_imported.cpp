// The rule for results that cannot be rerun.
#include "triage/odds.hpp"
#include "triage/rule.hpp"

namespace regraft::triage {

Decision judge_imported(const Evidence& evidence, Outcome last) {
  constexpr double kImportedClearOdds = 0.05;  // One failure alone cannot reach kClearOdds.
  // A retry that passes waves through most intermittent regressions: past these odds it does not.
  constexpr double kSuspiciousOdds = 10;
  constexpr int kFailuresToCallBroken = 3;
  const Tally head = evidence.head.total();
  const Tally history = evidence.history.about(evidence.head.signatures);
  constexpr double kStale = 0.001;  // History is all that there is of base.
  const double odds = history.runs == 0 ? 0 : odds_head_is_worse(head, {}, history, kStale);
  if (last == Outcome::kPassed && odds < kSuspiciousOdds) {
    return {Verdict::kFlaky, Ground::kPassedOnRetry};
  }
  if (head.failures == 0) return {Verdict::kInfrastructure, Ground::kRunnerFailed};
  if (history.runs == 0) return {Verdict::kInconclusive, Ground::kNotRerun};
  Decision decision{.ground = Ground::kNotRerun, .odds = odds};
  const auto conclude = [&](Verdict verdict, Ground ground) {
    return Decision{.verdict = verdict, .ground = ground, .odds = decision.odds};
  };
  if (*decision.odds > kBlameOdds && evidence.history.latest == Outcome::kPassed) {
    return conclude(Verdict::kRegression, Ground::kWorse);
  }
  if (evidence.meaning == Meaning::kEnvironment || evidence.meaning == Meaning::kUnclear ||
      evidence.meaning == Meaning::kSetUp) {
    return history.always_failed() ? conclude(Verdict::kInconclusive, Ground::kHidden) : decision;
  }
  if (is_much_worse(evidence.head.worst, evidence.history.worst)) {
    return conclude(Verdict::kInconclusive, Ground::kMuchWorse);
  }
  if (history.always_failed() && history.runs >= kFailuresToCallBroken &&
      evidence.history.passes == 0) {
    return conclude(Verdict::kPreexisting, Ground::kSameFailure);
  }
  if (history.failures > 1 && history.passes() > 0 && *decision.odds < kImportedClearOdds) {
    return conclude(Verdict::kFlaky, Ground::kNoWorse);
  }
  return decision;
}

}  // namespace regraft::triage
