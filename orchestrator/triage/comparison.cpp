#include "triage/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "triage/odds.hpp"
#include "triage/sample.hpp"

namespace regraft::triage {
namespace {

constexpr int kFlakyPatience = 5;  // Runs that a test known to be flaky gets to pass on head.
constexpr int kProbesAlone = 10;   // Passes alone before a failure is taken to need its suite.
// A failure that strikes half of a suite's runs gets through this many one time in 256.
constexpr int kBatchPassesPerFailure = 8;

bool is_mixed(Tally tally) { return tally.failures > 0 && tally.passes() > 0; }

bool clears(const Decision& decision) {
  return !decision.next &&
         (decision.verdict == Verdict::kFlaky || decision.verdict == Verdict::kPreexisting);
}

// If so, base's failures of today are not the commit's doing.
bool passed_at_base(const Evidence& e) {
  return (e.recorded == Outcome::kPassed && !e.recorded_failure) ||
         (e.history.passed_at_base && e.base.total().always_failed());
}

// How many failures in a row show that base is broken, and was not merely unlucky.
int failures_to_call_broken(const Evidence& e, Tally history) {
  constexpr int kMost = 16;
  if (e.corroborated) return 2;
  if (history.runs >= kConfirmations && history.always_failed() && !passed_at_base(e)) {
    return kConfirmations;
  }
  const int fewest = passed_at_base(e) ? 8 : 6;
  if (!is_mixed(history)) return fewest;
  const double rate = (history.failures + 1.0) / (history.runs + 2.0);
  const double needed = std::ceil(std::log(0.002) / std::log(rate));
  return static_cast<int>(std::clamp<double>(needed, fewest, kMost));
}

// Both sides have only failed.
Decision confirm_broken(const Evidence& e, const Sample& s, Decision open) {
  const int on_base = failures_to_call_broken(e, s.history);
  const int on_head = e.corroborated ? 1 : passed_at_base(e) ? on_base : kConfirmations;
  if (passed_at_base(e) && s.base.runs >= kConfirmations) open.ground = Ground::kMachineChanged;
  if (s.head.runs < on_head && s.head.runs <= s.base.runs) {
    return open.asking(Subject::kHead, s.setting);
  }
  if (s.base.runs < on_base) return open.asking(Subject::kBase, s.setting);
  return {.verdict = Verdict::kPreexisting, .ground = Ground::kSameFailure, .odds = open.odds};
}

Subject side_to_rerun(const Evidence& e, const Sample& s) {
  // A test known to be flaky is likely to be cleared with no need to build base.
  if (s.base.runs == 0 && is_mixed(s.history) && s.head.runs < kFlakyPatience) {
    return Subject::kHead;
  }
  int due = s.paired.runs;
  if (s.paired.always_failed()) {
    // Time-outs are dear, so base makes up the odds. Otherwise it runs twice in a row just once,
    // so that a fault of every second process cannot keep to one side.
    due = e.hangs ? 2 * due : due + (due > 1 ? 1 : 0);
  }
  return s.base_is_due || s.base.runs < due ? Subject::kBase : Subject::kHead;
}

// Head is cleared only once it has passed, or base has kept failing.
Decision compare(const Evidence& e, const Sample& s) {
  const double odds = odds_head_is_worse(s.head, s.base, s.history);
  const Decision open{.odds = odds};
  if (s.head.always_failed() && s.base.always_failed()) return confirm_broken(e, s, open);
  if (odds > kBlameOdds && is_worse(s.paired, s.base, s.history)) {
    return {.verdict = Verdict::kRegression, .ground = Ground::kWorse, .odds = odds};
  }
  if (e.corroborated && s.head.always_failed() && s.base.always_passed()) {
    constexpr int kBasePasses = 12;  // They cost little: the group shares each process.
    if (s.base.runs < kBasePasses) return open.asking(Subject::kBase, s.setting);
    if (s.head.runs < 2) return open.asking(Subject::kHead, s.setting);
    return {.verdict = Verdict::kRegression, .ground = Ground::kCrashesAlike, .odds = odds};
  }
  if (odds < kClearOdds && s.head.passes() > 0) {
    return {.verdict = Verdict::kFlaky, .ground = Ground::kNoWorse, .odds = odds};
  }
  return open.asking(side_to_rerun(e, s), s.setting);
}

// Nothing shows this test to be flaky but the failures in question, and runs alone cannot clear it.
Decision pursue_in_batch(const Evidence& e, const Sample& s, const Decision& compared) {
  if (compared.verdict == Verdict::kRegression) return compared;
  const Decision open{.ground = Ground::kNeedsItsSuite, .odds = compared.odds};
  // One failure alone would let the rest of the reruns be cheap ones. Among many flaky tests, some
  // pass the first probes by luck.
  const int probes = e.noisy_day && s.head.failures > 1 ? 3 * kProbesAlone : kProbesAlone;
  if (s.head.passes() > 0 && e.head.alone.runs < probes) {
    return open.asking(Subject::kHead, Setting::kAlone);
  }
  if (s.head.passes() >= kBatchPassesPerFailure * s.head.failures) {
    return {.verdict = Verdict::kFlaky, .ground = Ground::kNoWorse, .odds = compared.odds};
  }
  return open.asking(s.head.failures == 1 ? Subject::kHead : side_to_rerun(e, s), Setting::kBatch);
}

// The test has not failed alone on head, or base fails only alone.
bool depends_on_batch(const Evidence& e) {
  if (e.head.batch.failures == 0) return false;
  if (e.head.alone.always_passed()) return e.base.alone.failures == 0;
  return e.head.batch.always_failed() && e.base.alone.always_failed() &&
         e.base.batch.always_passed();
}

Decision compare_batches(const Evidence& e) {
  const Sample sample = batch_sample(e);
  // A test that is merely flaky soon passes in the batch, which ends this detour.
  if (sample.head.always_failed() && sample.head.runs < kFlakyPatience && is_mixed(e.base.alone)) {
    return Decision{}.asking(Subject::kHead, Setting::kBatch);
  }
  Decision decision = compare(e, sample);
  if (fails_only_in_heads_batch(e)) decision = pursue_in_batch(e, sample, decision);
  decision.batch_only = depends_on_batch(e) && sample.head.failures > 1;
  return decision;
}

// Whether what cleared the test may speak for the batch in which it failed.
bool batch_agrees(const Evidence& e, const Sample& whole, Verdict verdict) {
  if (e.head.batch.failures == 0) return true;
  if (verdict == Verdict::kPreexisting) return e.base.batch.runs > 0;
  return e.head.batch.passes() > 0 &&
         odds_head_is_worse(e.head.batch, whole.base, whole.history) < 1;
}

Decision compare_settings(const Evidence& e) {
  if (e.can_run_alone() && depends_on_batch(e)) return compare_batches(e);
  const Sample whole = whole_sample(e);
  Decision decision = compare(e, whole);
  if (!e.can_run_alone()) return decision;
  if (clears(decision) && !batch_agrees(e, whole, decision.verdict)) return compare_batches(e);
  // A test known to be flaky will probably be cleared, and that takes a run of the batch anyway.
  if (decision.next && decision.next->subject == Subject::kHead && whole.head.always_failed() &&
      e.head.batch.runs < kFlakyPatience && is_mixed(whole.base + whole.history)) {
    decision.next->setting = Setting::kBatch;
  }
  return decision;
}

// Base's failures excuse only failures like them. Those that `unexcused` picks are weighed as if
// base had passed. Nothing where there are none, or too few to matter.
std::optional<Decision> weigh_unexcused(const Evidence& e, const Decision& cleared,
                                        const std::function<bool(const Failure&)>& unexcused) {
  if (std::ranges::none_of(e.head.failures, unexcused)) return std::nullopt;
  Decision decision = compare(e, sample_of_failures(e, cleared.batch_only, unexcused));
  if (clears(decision)) return std::nullopt;
  decision.batch_only = cleared.batch_only;
  return decision;
}

std::optional<Decision> weigh_worse_numbers(const Evidence& e, const Decision& cleared) {
  const Severity known = e.base.failures.empty() ? e.history.worst : e.base.worst;
  auto decision = weigh_unexcused(
      e, cleared, [&](const Failure& failure) { return is_much_worse(failure.severity, known); });
  if (decision) decision->ground = Ground::kMuchWorse;
  return decision;
}

std::optional<Decision> weigh_other_wording(const Evidence& e, const Decision& cleared) {
  if (e.base.failures.empty() && e.history.failures.empty()) return std::nullopt;
  const bool history_counts = e.head.total().passes() > 0;
  const auto decision = weigh_unexcused(e, cleared, [&](const Failure& failure) {
    const auto is_alike = [&](const Failure& known) {
      return known.signature == failure.signature && known.statement == failure.statement;
    };
    return std::ranges::none_of(e.base.failures, is_alike) &&
           !(history_counts && e.history.failures.contains(failure.signature));
  });
  if (!decision) return std::nullopt;
  // Where base's own wording varies, one more wording of an ordinary failure is no sign of worse.
  const bool telling = e.base.signatures.size() < 2 || e.meaning != Meaning::kProduct;
  return Decision{Verdict::kInconclusive, Ground::kDifferentFailure, decision->next,
                  telling ? decision->odds : std::nullopt, cleared.batch_only};
}

}  // namespace

bool fails_only_in_heads_batch(const Evidence& evidence) {
  return evidence.head.alone.always_passed() && evidence.base.failures.empty() &&
         evidence.history.about(evidence.head.signatures).failures == 0;
}

Decision compare_sides(const Evidence& evidence) {
  Decision decision = compare_settings(evidence);
  if (!clears(decision)) return decision;
  if (const auto worse = weigh_worse_numbers(evidence, decision)) return *worse;
  if (const auto other = weigh_other_wording(evidence, decision)) return *other;
  if (decision.verdict != Verdict::kPreexisting) return decision;
  if (evidence.meaning == Meaning::kEnvironment) {
    return {Verdict::kInfrastructure, Ground::kUnfitMachine};
  }
  if (passed_at_base(evidence)) return {Verdict::kInconclusive, Ground::kMachineChanged};
  if (evidence.meaning == Meaning::kSetUp) return {Verdict::kInconclusive, Ground::kNeverRan};
  if (evidence.meaning == Meaning::kUnclear) return {Verdict::kInconclusive, Ground::kHidden};
  return decision;
}

}  // namespace regraft::triage
