#include "triage/casebook.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "triage/signature.hpp"

namespace regraft::triage {
namespace {

const std::string kProcess(kSuiteTest);  // NOLINT(cert-err58-cpp): short enough not to allocate.

// Base has both failed and passed, and its history shows no failure.
bool flakes_unexpectedly(const Evidence& e) {
  const Tally base = e.base.total();
  return base.failures > 0 && base.passes() > 0 && e.history.failures.empty();
}

enum class CrashGroup { kBroken, kOld, kNew, kMended };

// Nothing once either side has both passed and failed: such a test is judged on its own.
std::optional<CrashGroup> crash_group_of(const Evidence& e) {
  const Tally base = e.base.total();
  if (e.head.total().always_passed() && (base + e.overlay.total()).always_failed()) {
    return CrashGroup::kMended;
  }
  if (!e.head.total().always_failed() || !e.base.tried()) return std::nullopt;
  if (base.runs == 0) return CrashGroup::kNew;
  if (base.always_passed()) return CrashGroup::kBroken;
  return base.always_failed() ? std::optional(CrashGroup::kOld) : std::nullopt;
}

}  // namespace

Casebook::Case& Casebook::open(const std::string& test) {
  const auto [entry, is_new] = cases_.try_emplace(test);
  if (is_new) {
    entry->second.evidence.head.absent_from_batch = head_is_complete_;
    entry->second.evidence.base.absent_from_batch = base_is_complete_;
    entry->second.evidence.base.unbuildable = base_is_unbuildable_;
  }
  entry->second.decision.reset();
  return entry->second;
}

void Casebook::observe(Rerun rerun, const Attempt& attempt, bool timed_out) {
  Case& entry = open(attempt.result.id);
  Evidence& evidence = entry.evidence;
  const bool failed = attempt.result.outcome == Outcome::kFailed;
  evidence.add(rerun, attempt.result.outcome,
               failed ? Failure{attempt.diagnosis.signature, severity_of(attempt.result.message),
                                failing_statement(attempt.result.message)}
                      : Failure{});
  Observations& side = evidence.of(rerun.subject);
  (rerun.setting == Setting::kBatch ? side.absent_from_batch : side.absent_alone) = false;
  if (failed && attempt.ended_process) entry.ends_its_process = has_crashes_ = true;
  if (rerun.subject != Subject::kHead) return;
  entry.named_by_head = true;
  if (!failed) return;
  evidence.meaning = attempt.diagnosis.meaning;
  evidence.hangs = timed_out;
}

void Casebook::add(Rerun rerun, const Execution& execution) {
  const bool in_batch = rerun.setting == Setting::kBatch;
  const bool opens = rerun.subject != Subject::kOverlay;  // What only it runs does not matter.
  for (const Attempt& attempt : execution.attempts) {
    if (opens || cases_.contains(attempt.result.id)) observe(rerun, attempt, execution.timed_out);
  }
  const auto side_of = [&](const std::string& test) -> Observations& {
    Case& entry = open(test);
    entry.named_by_head = entry.named_by_head || rerun.subject == Subject::kHead;
    return entry.evidence.of(rerun.subject);
  };
  for (const std::string& test : execution.absent) {
    Observations& side = side_of(test);
    (in_batch ? side.absent_from_batch : side.absent_alone) = true;
  }
  const bool runner_failed =
      execution.problem && execution.problem->result.outcome == Outcome::kInfrastructure;
  for (const std::string& test : execution.lost) {
    // The failure of the batch's process stands for all the tests that it never reached.
    const bool covered = in_batch && execution.problem;
    if (find(test) == nullptr && (!opens || covered)) continue;
    Observations& side = side_of(test);
    ++(runner_failed ? side.infrastructure : side.lost);
  }
  if (in_batch) add_batch(rerun, execution);
  if (rerun.subject == Subject::kBase && !noisy_day_) look_for_noise();
}

void Casebook::add_batch(Rerun rerun, const Execution& execution) {
  observe(rerun, execution.problem.value_or(Attempt{{kProcess}}), execution.timed_out);
  std::unordered_set<std::string_view> seen(execution.lost.begin(), execution.lost.end());
  for (const Attempt& attempt : execution.attempts) seen.insert(attempt.result.id);
  // A sanitizer's finding is the one problem that hides no result.
  const bool complete =
      !execution.problem || execution.problem->diagnosis.meaning == Meaning::kFinding;
  for (auto& [test, entry] : cases_) {
    if (test == kProcess || seen.contains(test)) continue;
    Observations& side = entry.evidence.of(rerun.subject);
    side.absent_from_batch = side.absent_from_batch || complete;
    side.lost += complete ? 0 : 1;
    entry.decision.reset();
  }
  if (rerun.subject == Subject::kBase) base_is_complete_ = base_is_complete_ || complete;
  if (rerun.subject != Subject::kHead) return;
  head_is_complete_ = head_is_complete_ || complete;
  if (seen.size() > 1 && !std::exchange(has_several_, true)) reconsider_all();
}

void Casebook::reconsider_all() {
  for (auto& [test, entry] : cases_) entry.decision.reset();
}

void Casebook::look_for_noise() {
  constexpr int kSurprises = 3;
  noisy_day_ = std::ranges::count_if(cases_, [](const auto& entry) {
                 return flakes_unexpectedly(entry.second.evidence);
               }) >= kSurprises;
  if (noisy_day_) reconsider_all();
}

// Each attempt of a test that crashes takes a process. So of many that do the same on both sides, a
// few are judged in full; the rest wait for them, and then need fewer attempts of their own.
void Casebook::group_crashes() {
  constexpr int kJudgedInFull = 3;
  constexpr int kSmallestGroup = 10;
  if (!has_crashes_) return;
  std::map<std::optional<CrashGroup>, std::vector<std::pair<const std::string*, Case*>>> groups;
  for (auto& [test, entry] : cases_) {
    if (!entry.ends_its_process) continue;
    groups[crash_group_of(entry.evidence)].emplace_back(&test, &entry);
  }
  for (const auto& [group, members] : groups) {
    const bool shares = group && members.size() >= kSmallestGroup;
    int settled = 0;
    int in_full = 0;
    for (const auto& [test, entry] : members) {
      const bool follows = shares && in_full == kJudgedInFull;
      const bool corroborated = follows && settled == kJudgedInFull;
      entry->waits = follows && !corroborated;
      if (std::exchange(entry->evidence.corroborated, corroborated) != corroborated) {
        entry->decision.reset();
      }
      if (!shares || follows) continue;
      const Decision& decision = decision_of(*test, *entry);
      if (decision.next) {
        ++in_full;
      } else if (decision.ground != Ground::kUnsettled && decision.ground != Ground::kNoResult) {
        ++in_full;
        ++settled;
      }
    }
  }
}

void Casebook::note_unbuildable(Subject subject) {
  base_is_unbuildable_ = base_is_unbuildable_ || subject == Subject::kBase;
  for (auto& [test, entry] : cases_) entry.evidence.of(subject).unbuildable = true;
  reconsider_all();
}

void Casebook::compare_afresh() {
  for (auto& [test, entry] : cases_) {
    if (entry.evidence.base.total().runs > 0) continue;
    for (Evidence::Step& step : entry.evidence.steps) step.is_comparable = false;
    entry.decision.reset();
  }
}

void Casebook::expect(const std::vector<std::string>& tests) {
  for (const std::string& test : tests) open(test);
}

void Casebook::expect(const std::vector<RecordedTest>& tests) {
  for (const RecordedTest& test : tests) {
    Evidence& evidence = open(test.id).evidence;
    evidence.recorded = test.outcome;
    evidence.recorded_failure = test.has_failed;
  }
}

const Decision& Casebook::decision_of(const std::string& test, Case& entry) {
  if (entry.decision) return *entry.decision;
  Evidence& evidence = entry.evidence;
  const bool is_process = test == kProcess;
  if (is_process && evidence.head.total().always_passed()) {
    return entry.decision.emplace(Decision{Verdict::kPassed, Ground::kNoFailure});
  }
  // The process's good endings are not stored, so its history would be all failures.
  if (!is_process && !evidence.head.total().always_passed() &&
      !std::exchange(entry.has_history, true)) {
    evidence.history = history_(test);
  }
  evidence.separable = has_several_ && !is_process;
  evidence.noisy_day = noisy_day_;
  return entry.decision.emplace(judge(evidence, budget_));
}

void Casebook::charge(Case& entry) {
  ++entry.evidence.reruns;
  entry.decision.reset();
}

std::vector<std::string> Casebook::take(Rerun rerun) {
  group_crashes();
  std::vector<std::string> tests;
  for (auto& [test, entry] : cases_) {
    if (!is_judged(entry) || entry.waits || decision_of(test, entry).next != rerun) continue;
    charge(entry);
    tests.push_back(test);
  }
  return tests;
}

std::vector<std::string> Casebook::take_hang(Rerun rerun) {
  const auto hang = std::ranges::find_if(cases_, [](const auto& entry) {
    const Evidence& e = entry.second.evidence;
    return e.hangs && e.head.total().always_failed() && e.head.total().runs > 1 &&
           e.base.total().always_passed();
  });
  if (hang == cases_.end() || decision_of(hang->first, hang->second).next != rerun) return {};
  charge(hang->second);
  return {hang->first};
}

std::vector<Judged> Casebook::verdicts() {
  group_crashes();
  std::vector<Judged> all;
  for (auto& [test, entry] : cases_) {
    if (!is_judged(entry)) continue;
    const Decision& decision = decision_of(test, entry);
    if (test == kProcess && decision.verdict == Verdict::kPassed) continue;
    all.push_back({explain(test, entry.evidence, decision), decision.ground});
  }
  return all;
}

const Evidence* Casebook::find(const std::string& test) const {
  const auto entry = cases_.find(test);
  return entry == cases_.end() || !is_judged(entry->second) ? nullptr : &entry->second.evidence;
}

}  // namespace regraft::triage
