#include "triage/rule.hpp"

#include <algorithm>
#include <cmath>

#include "triage/odds.hpp"

namespace regraft::triage {
namespace {

constexpr int kConfirmations = 3;  // Attempts that show a result is no accident.
constexpr int kMaxFruitless = 3;   // Attempts on a side that may bring no result.
constexpr int kFlakyPatience = 5;  // Runs that a test known to be flaky gets to pass on head.

Decision settled(Verdict verdict, Ground ground) { return {verdict, ground}; }

Decision asking(Subject subject, Setting setting, Decision otherwise = {}) {
  otherwise.next = Rerun{subject, setting};
  return otherwise;
}

bool can_run_alone(const Evidence& e) { return e.separable && !e.head.absent_alone; }

// By id where that is possible, since it is cheaper.
Setting cheapest(const Evidence& e) { return can_run_alone(e) ? Setting::kAlone : Setting::kBatch; }

bool is_mixed(Tally tally) { return tally.failures > 0 && tally.passes() > 0; }

bool tried(const Observations& side) {
  return side.total().runs + side.skips > 0 || side.absent() || side.unbuildable;
}

// Head passed. Where base was seen to fail, that is a fix only if both results repeat.
Decision judge_pass(const Evidence& e) {
  const Decision passed = settled(Verdict::kPassed, Ground::kNoFailure);
  const Subject subject = e.overlay.total().runs > 0 ? Subject::kOverlay : Subject::kBase;
  const Tally before = e.of(subject).total();
  if (!before.always_failed()) return passed;
  if (before.runs < kConfirmations) return asking(subject, cheapest(e), passed);
  if (e.head.total().runs < kConfirmations) return asking(Subject::kHead, cheapest(e), passed);
  return settled(Verdict::kFixed, Ground::kFixed);
}

Decision judge_skip(const Evidence& e) {
  const Decision skipped = settled(Verdict::kSkipped, Ground::kSkipped);
  const Decision newly = settled(Verdict::kInconclusive, Ground::kNewlySkipped);
  if (e.base.total().passes() > 0 || e.recorded == Outcome::kPassed) return newly;
  if (e.recorded) return skipped;
  if (e.base.total().runs + e.base.skips > 0 || e.base.absent()) return skipped;
  if (e.history.latest == Outcome::kSkipped) return skipped;
  const Decision by_history = e.history.passes > 0 ? newly : skipped;
  return e.base.unbuildable ? by_history : asking(Subject::kBase, cheapest(e), by_history);
}

// Something said that head should have this test. Only base can show that it need not.
Decision judge_absence(const Evidence& e) {
  const Decision missing = settled(Verdict::kInconclusive, Ground::kMissing);
  if (e.base.total().runs > 0 || e.base.unbuildable) return missing;
  if (e.recorded && e.recorded != Outcome::kSkipped) return missing;
  if (e.recorded || tried(e.base)) return settled(Verdict::kSkipped, Ground::kUnknown);
  return asking(Subject::kBase, e.separable ? Setting::kAlone : Setting::kBatch, missing);
}

Decision judge_without_result(const Evidence& e) {
  if (e.head.infrastructure > 0) {
    return asking(Subject::kHead, cheapest(e),
                  settled(Verdict::kInfrastructure, Ground::kRunnerFailed));
  }
  if (e.head.skips > 0) return judge_skip(e);
  const Decision nothing = settled(Verdict::kInconclusive, Ground::kNoResult);
  if (e.head.lost > 0) return asking(Subject::kHead, cheapest(e), nothing);
  return e.head.absent() ? judge_absence(e) : nothing;
}

// Head failed, and base has not yet passed or failed. Nothing while base is still worth trying.
std::optional<Decision> judge_without_base(const Evidence& e) {
  if (e.base.unbuildable) return settled(Verdict::kInconclusive, Ground::kBaseUnbuildable);
  if (!tried(e.base)) return std::nullopt;
  Decision blamed =
      settled(Verdict::kRegression, e.base.skips > 0 ? Ground::kNewlyEnabled : Ground::kNewTest);
  if (e.meaning == Meaning::kEnvironment)
    blamed = settled(Verdict::kInconclusive, Ground::kPerhapsUnfit);
  // Where head cannot find the test by its id either, base's answer to that id meant nothing.
  if (e.head.absent_alone && !e.base.absent_from_batch && e.base.skips == 0) return std::nullopt;
  if (e.head.total().runs >= kConfirmations) return blamed;
  return asking(Subject::kHead, cheapest(e), blamed);
}

// How many failures in a row show that base is broken, and was not merely unlucky.
int failures_to_call_broken(Tally history) {
  constexpr int kWithoutHistory = 5;
  constexpr int kMost = 16;
  if (history.runs >= kConfirmations && history.always_failed()) return kConfirmations;
  if (!is_mixed(history)) return kWithoutHistory;
  const double rate = (history.failures + 1.0) / (history.runs + 2.0);
  const double needed = std::ceil(std::log(0.002) / std::log(rate));
  return static_cast<int>(std::clamp<double>(needed, kWithoutHistory, kMost));
}

// The side that is less known. History fills in for base, but never entirely.
Subject side_to_rerun(Tally head, Tally base, Tally history) {
  constexpr int kHeadRunsPerBaseRun = 6;
  if (base.runs == 0 && is_mixed(history) && head.runs < kFlakyPatience) return Subject::kHead;
  const bool base_is_behind =
      base.runs + history.runs < head.runs || base.runs * kHeadRunsPerBaseRun < head.runs;
  return base_is_behind ? Subject::kBase : Subject::kHead;
}

// The heart of the rule. Head is cleared only once it has passed, or base has kept failing; it is
// blamed only once base has passed on this device.
Decision compare(Tally head, Tally base, Tally history, Setting setting) {
  Decision decision{.odds = odds_head_is_worse(head, base, history)};
  const auto conclude = [&](Verdict verdict, Ground ground) {
    return Decision{.verdict = verdict, .ground = ground, .odds = decision.odds};
  };
  if (head.always_failed() && base.always_failed()) {
    if (head.runs <= std::min(base.runs, kConfirmations - 1)) {
      return asking(Subject::kHead, setting, decision);
    }
    if (base.runs < failures_to_call_broken(history)) {
      return asking(Subject::kBase, setting, decision);
    }
    return conclude(Verdict::kPreexisting, Ground::kSameFailure);
  }
  // Most wrong blames are lucky streaks, and one or two more attempts break a streak.
  const bool streak = head.always_failed() && base.failures + history.failures == 0;
  if (*decision.odds > (streak ? kStreakOdds : kBlameOdds)) {
    if (base.passes() == 0) return asking(Subject::kBase, setting, decision);
    if (head.failures > 1) return conclude(Verdict::kRegression, Ground::kWorse);
  }
  if (*decision.odds < kClearOdds && head.passes() > 0) {
    return conclude(Verdict::kFlaky, Ground::kNoWorse);
  }
  return asking(side_to_rerun(head, base, history), setting, decision);
}

bool clears(const Decision& decision) {
  return !decision.next &&
         (decision.verdict == Verdict::kFlaky || decision.verdict == Verdict::kPreexisting);
}

// The test does one thing among its batch and the opposite alone, so only batches can be compared.
bool depends_on_batch(const Evidence& e) {
  return e.head.batch.always_failed() &&
         (e.head.alone.always_passed() ||
          (e.base.alone.always_failed() && e.base.batch.always_passed()));
}

// Whether what was seen alone may speak for the batch in which the test failed.
bool batch_agrees(const Evidence& e, Tally history) {
  if (e.head.batch.failures == 0) return true;
  if (e.head.batch.always_failed()) return e.head.alone.failures > 0 && e.base.batch.failures > 0;
  const bool fails_elsewhere =
      e.head.alone.failures + e.base.total().failures + history.failures > 0;
  return fails_elsewhere || e.head.batch.passes() >= 2 * e.head.batch.failures;
}

Decision compare_batches(const Evidence& e, Tally history) {
  // A test that is merely flaky soon passes in the batch, which ends this detour.
  const int patience = is_mixed(e.base.total()) ? kFlakyPatience : 2;
  if (e.head.batch.runs < patience && e.head.total().passes() > 0) {
    return asking(Subject::kHead, Setting::kBatch);
  }
  // Base's failures alone count too, unless it only ever fails alone.
  const Tally base = is_mixed(e.base.alone) ? e.base.total() : e.base.batch;
  Decision decision = compare(e.head.batch, base, history, Setting::kBatch);
  if (decision.next && is_mixed(base + history) && e.base.batch.failures == 0 &&
      e.base.batch.runs < e.head.batch.runs) {
    decision.next->subject = Subject::kBase;
  }
  if (decision.verdict == Verdict::kRegression && e.base.batch.passes() == 0) {
    return asking(Subject::kBase, Setting::kBatch, {.odds = decision.odds});
  }
  decision.batch_only = depends_on_batch(e) && e.head.batch.runs > 1;
  if (e.head.alone.always_passed() && e.head.batch.runs > kConfirmations &&
      e.head.alone.runs < kFlakyPatience) {
    return asking(Subject::kHead, Setting::kAlone, {.odds = decision.odds});
  }
  return decision;
}

Decision compare_settings(const Evidence& e, Tally history) {
  const Tally head = e.head.total();
  const Tally base = e.base.total();
  if (!can_run_alone(e)) return compare(head, base, history, Setting::kBatch);
  if (depends_on_batch(e)) return compare_batches(e, history);
  Decision decision = compare(head, base, history, Setting::kAlone);
  if (clears(decision) && !batch_agrees(e, history)) return compare_batches(e, history);
  // A test known to be flaky will probably be cleared, and that takes a run of the batch anyway.
  if (decision.next && decision.next->subject == Subject::kHead && head.always_failed() &&
      e.head.batch.runs < kFlakyPatience && is_mixed(base + history)) {
    decision.next->setting = Setting::kBatch;
  }
  return decision;
}

// Head's failures of a kind that base has not shown.
int novel_failures(const Evidence& e) {
  const bool history_counts = e.head.total().passes() > 0;
  int novel = 0;
  for (const auto& [signature, count] : e.head.signatures) {
    const bool known = e.base.signatures.contains(signature) ||
                       (history_counts && e.history.failures.contains(signature));
    if (!known) novel += count;
  }
  return novel;
}

// Base's failures excuse only failures like them. The others are weighed as if base had passed.
Decision weigh_novel_failures(const Evidence& e, Decision cleared) {
  const int novel = novel_failures(e);
  if (novel == 0 || (e.base.total().failures == 0 && e.history.failures.empty())) return cleared;
  const Setting setting = cleared.batch_only ? Setting::kBatch : cheapest(e);
  const Tally head = cleared.batch_only ? e.head.batch : e.head.total();
  const Tally base = cleared.batch_only ? e.base.batch : e.base.total();
  const Decision alone =
      compare({head.runs, std::min(novel, head.runs)}, {base.runs, 0}, {}, setting);
  if (clears(alone)) return cleared;
  // Where base's own wording varies, one more wording of an ordinary failure is no sign of worse.
  const bool telling = e.base.signatures.size() < 2 || e.meaning != Meaning::kProduct;
  return {Verdict::kInconclusive, Ground::kDifferentFailure, alone.next,
          telling ? alone.odds : std::nullopt, cleared.batch_only};
}

Decision judge_failure(const Evidence& e) {
  if (e.meaning == Meaning::kWrongCode) return settled(Verdict::kInconclusive, Ground::kWrongCode);
  if (e.base.total().runs == 0) {
    if (const auto decision = judge_without_base(e)) return *decision;
  }
  Decision decision = compare_settings(e, e.history.about(e.head.signatures));
  if (!clears(decision)) return decision;
  if (decision.verdict == Verdict::kPreexisting) {
    if (e.meaning == Meaning::kEnvironment && novel_failures(e) == 0) {
      return settled(Verdict::kInfrastructure, Ground::kUnfitMachine);
    }
    if (e.meaning == Meaning::kSetUp && novel_failures(e) == 0) {
      return settled(Verdict::kInconclusive, Ground::kNeverRan);
    }
    if (e.meaning == Meaning::kUnclear && novel_failures(e) == 0) {
      return settled(Verdict::kInconclusive, Ground::kHidden);
    }
  }
  return weigh_novel_failures(e, decision);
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
  if (barren || e.reruns >= budget.reruns ||
      (in_batch && e.separable && side.batch.runs >= budget.batch_runs)) {
    decision.next.reset();
  }
  return decision;
}

}  // namespace

Decision judge(const Evidence& evidence, const Budget& budget) {
  const Tally head = evidence.head.total();
  if (head.runs == 0) return within(budget, evidence, judge_without_result(evidence));
  return within(budget, evidence,
                head.failures == 0 ? judge_pass(evidence) : judge_failure(evidence));
}

}  // namespace regraft::triage
