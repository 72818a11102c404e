#include "triage/casebook.hpp"

#include <unordered_set>
#include <utility>

namespace regraft::triage {
namespace {

const std::string kProcess(kSuiteTest);  // NOLINT(cert-err58-cpp): short enough not to allocate.

}  // namespace

Casebook::Case& Casebook::open(const std::string& test) {
  const auto [entry, is_new] = cases_.try_emplace(test);
  if (is_new) {
    entry->second.evidence.head.absent_from_batch = head_is_complete_;
    entry->second.evidence.base.unbuildable = base_is_unbuildable_;
  }
  entry->second.decision.reset();
  return entry->second;
}

void Casebook::observe(Case& entry, Rerun rerun, const Attempt& attempt) {
  Observations& side = entry.evidence.of(rerun.subject);
  side.add(rerun.setting, attempt.result.outcome, attempt.diagnosis.signature);
  (rerun.setting == Setting::kBatch ? side.absent_from_batch : side.absent_alone) = false;
  if (rerun.subject == Subject::kHead && attempt.result.outcome == Outcome::kFailed) {
    entry.evidence.meaning = attempt.diagnosis.meaning;
  }
}

void Casebook::add(Rerun rerun, const Execution& execution) {
  const bool in_batch = rerun.setting == Setting::kBatch;
  // What only base runs matters once head's tests are all known. What only the overlay runs never
  // does.
  const bool opens =
      rerun.subject == Subject::kHead || (rerun.subject == Subject::kBase && head_is_complete_);
  for (const Attempt& attempt : execution.attempts) {
    if (opens || cases_.contains(attempt.result.id))
      observe(open(attempt.result.id), rerun, attempt);
  }
  for (const std::string& test : execution.absent) {
    Observations& side = open(test).evidence.of(rerun.subject);
    (in_batch ? side.absent_from_batch : side.absent_alone) = true;
  }
  const bool runner_failed =
      execution.problem && execution.problem->result.outcome == Outcome::kInfrastructure;
  for (const std::string& test : execution.lost) {
    // The failure of the batch's process stands for all the tests that it never reached.
    if (!cases_.contains(test) && (!opens || (in_batch && execution.problem))) continue;
    Observations& side = open(test).evidence.of(rerun.subject);
    ++(runner_failed ? side.infrastructure : side.lost);
  }
  if (in_batch) add_batch(rerun, execution);
}

void Casebook::add_batch(Rerun rerun, const Execution& execution) {
  observe(open(kProcess), rerun, execution.problem.value_or(Attempt{{kProcess}}));
  std::unordered_set<std::string_view> seen(execution.lost.begin(), execution.lost.end());
  for (const Attempt& attempt : execution.attempts) seen.insert(attempt.result.id);
  const bool complete = !execution.problem;
  for (auto& [test, entry] : cases_) {
    if (test == kProcess || seen.contains(test)) continue;
    Observations& side = entry.evidence.of(rerun.subject);
    side.absent_from_batch = side.absent_from_batch || complete;
    side.lost += complete ? 0 : 1;
    entry.decision.reset();
  }
  if (rerun.subject != Subject::kHead) return;
  head_is_complete_ = head_is_complete_ || complete;
  if (seen.size() > 1 && !std::exchange(has_several_, true)) {
    for (auto& [test, entry] : cases_) entry.decision.reset();
  }
}

void Casebook::note_unbuildable(Subject subject) {
  base_is_unbuildable_ = base_is_unbuildable_ || subject == Subject::kBase;
  for (auto& [test, entry] : cases_) {
    entry.evidence.of(subject).unbuildable = true;
    entry.decision.reset();
  }
}

void Casebook::expect(const std::vector<std::string>& tests) {
  for (const std::string& test : tests) open(test);
}

void Casebook::expect(const std::vector<RecordedTest>& tests) {
  for (const RecordedTest& test : tests) open(test.id).evidence.recorded = test.outcome;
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
  return entry.decision.emplace(judge(evidence, budget_));
}

std::vector<std::string> Casebook::take(Rerun rerun) {
  std::vector<std::string> tests;
  for (auto& [test, entry] : cases_) {
    if (decision_of(test, entry).next != rerun) continue;
    ++entry.evidence.reruns;
    entry.decision.reset();
    tests.push_back(test);
  }
  return tests;
}

std::vector<Judged> Casebook::verdicts() {
  std::vector<Judged> all;
  for (auto& [test, entry] : cases_) {
    const Decision& decision = decision_of(test, entry);
    if (test == kProcess && decision.verdict == Verdict::kPassed) continue;
    all.push_back({explain(test, entry.evidence, decision), decision.ground});
  }
  return all;
}

const Evidence* Casebook::find(const std::string& test) const {
  const auto entry = cases_.find(test);
  return entry == cases_.end() ? nullptr : &entry->second.evidence;
}

}  // namespace regraft::triage
