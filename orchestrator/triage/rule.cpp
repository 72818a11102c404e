#include "triage/rule.hpp"

#include "triage/comparison.hpp"

namespace regraft::triage {
namespace {

constexpr int kMaxFruitless = 3;  // Attempts on a side that may bring no result.

// Head passed. Where base was seen to fail, that is a fix only if both results repeat.
Decision judge_pass(const Evidence& e) {
  const Decision passed{Verdict::kPassed, Ground::kNoFailure};
  const Subject subject = e.overlay.total().runs > 0 ? Subject::kOverlay : Subject::kBase;
  const Tally before = e.of(subject).total();
  if (!before.always_failed()) return passed;
  if (before.runs < kConfirmations) {
    return e.corroborated ? passed : passed.asking(subject, e.cheapest());
  }
  if (e.head.total().runs < kConfirmations) return passed.asking(Subject::kHead, e.cheapest());
  return {Verdict::kFixed, Ground::kFixed};
}

Decision judge_skip(const Evidence& e) {
  const Decision skipped{Verdict::kSkipped, Ground::kSkipped};
  const Decision newly{Verdict::kInconclusive, Ground::kNewlySkipped};
  if (e.base.total().passes() > 0) return newly;
  if (e.recorded == Outcome::kPassed) {
    if (e.base.skips > 0) return {Verdict::kInconclusive, Ground::kSkippedToday};
    return e.base.tried() ? newly : newly.asking(Subject::kBase, e.cheapest());
  }
  if (e.recorded || e.base.total().runs + e.base.skips > 0 || e.base.absent()) return skipped;
  if (e.history.latest == Outcome::kSkipped) return skipped;
  if (e.base.unbuildable) return e.history.passes > 0 ? newly : skipped;
  const Decision unchecked{Verdict::kInconclusive, Ground::kSkipUnchecked};
  return unchecked.asking(Subject::kBase, e.cheapest());
}

// Something said that head should have this test. Only base can show that it need not.
Decision judge_absence(const Evidence& e) {
  const Decision missing{Verdict::kInconclusive, Ground::kMissing};
  const Decision unknown{Verdict::kSkipped, Ground::kUnknown};
  if (e.base.total().runs > 0) return missing;
  if (e.recorded) return e.recorded == Outcome::kSkipped ? unknown : missing;
  if (e.base.unbuildable) return missing;
  if (e.base.tried()) return unknown;
  return missing.asking(Subject::kBase, e.separable ? Setting::kAlone : Setting::kBatch);
}

Decision judge_without_result(const Evidence& e) {
  if (e.head.infrastructure > 0) {
    const Decision unfit{Verdict::kInfrastructure, Ground::kRunnerFailed};
    return unfit.asking(Subject::kHead, e.cheapest());
  }
  if (e.head.skips > 0) return judge_skip(e);
  const Decision nothing{Verdict::kInconclusive, Ground::kNoResult};
  if (e.head.absent_from_batch) return judge_absence(e);
  if (e.head.lost > 0) return nothing.asking(Subject::kHead, e.cheapest());
  return e.head.absent() ? judge_absence(e) : nothing;
}

// Head failed, and base has not yet passed or failed. Nothing while base is still worth trying.
std::optional<Decision> judge_without_base(const Evidence& e) {
  if (e.base.unbuildable) return Decision{Verdict::kInconclusive, Ground::kBaseUnbuildable};
  if (!e.base.tried()) return std::nullopt;
  Decision blamed{Verdict::kRegression,
                  e.base.skips > 0 ? Ground::kNewlyEnabled : Ground::kNewTest};
  if (e.meaning == Meaning::kSetUp) blamed.ground = Ground::kNeverRanOnHead;
  if (e.meaning == Meaning::kEnvironment) blamed = {Verdict::kInconclusive, Ground::kPerhapsUnfit};
  // Where head cannot find the test by its id either, base's answer to that id meant nothing.
  if (e.head.absent_alone && !e.base.absent_from_batch && e.base.skips == 0) return std::nullopt;
  if (e.head.total().runs >= kConfirmations || e.corroborated) return blamed;
  return blamed.asking(Subject::kHead, e.cheapest());
}

Decision judge_failure(const Evidence& e) {
  if (e.meaning == Meaning::kWrongCode) return {Verdict::kInconclusive, Ground::kWrongCode};
  if (e.base.total().runs == 0) {
    if (const auto decision = judge_without_base(e)) return *decision;
  }
  return compare_sides(e);
}

// Among many flaky tests, some always seem to need their suite. Only a plain case gets more of it.
bool batches_are_spent(const Budget& budget, const Evidence& e, const Observations& side) {
  constexpr int kPlainFailures = 8;
  return e.noisy_day && e.separable && side.batch.runs >= budget.batch_runs &&
         !(fails_only_in_heads_batch(e) && e.head.batch.failures >= kPlainFailures);
}

// Withdraws a request that the budget does not cover, or that has kept bringing nothing.
Decision within(const Budget& budget, const Evidence& e, Decision decision) {
  if (!decision.next) return decision;
  const Observations& side = e.of(decision.next->subject);
  const bool in_batch = decision.next->setting == Setting::kBatch;
  const bool barren = side.unbuildable || (in_batch ? side.absent_from_batch : side.absent_alone) ||
                      side.fruitless() >= kMaxFruitless + side.total().runs;
  if (barren && decision.ground == Ground::kUnsettled) {
    const bool runner = side.infrastructure > side.skips + side.lost;
    decision.verdict = runner ? Verdict::kInfrastructure : Verdict::kInconclusive;
    decision.ground = runner ? Ground::kRunnerFailed : Ground::kNoResult;
  }
  if (barren || e.reruns >= budget.reruns || (in_batch && batches_are_spent(budget, e, side))) {
    decision.next.reset();
  }
  return decision;
}

}  // namespace

Decision Decision::asking(Subject subject, Setting setting) const {
  Decision decision = *this;
  decision.next = Rerun{subject, setting};
  return decision;
}

Decision judge(const Evidence& evidence, const Budget& budget) {
  const Tally head = evidence.head.total();
  if (head.runs == 0) return within(budget, evidence, judge_without_result(evidence));
  return within(budget, evidence,
                head.failures == 0 ? judge_pass(evidence) : judge_failure(evidence));
}

}  // namespace regraft::triage
