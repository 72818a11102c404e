#include "flow/verify/suite_trial.hpp"

#include <algorithm>

#include "base/glob.hpp"
#include "triage/schedule.hpp"

namespace regraft::flow {
namespace {

using triage::Rerun;
using triage::Setting;
using triage::Subject;

constexpr Rerun kHeadBatch{Subject::kHead, Setting::kBatch};

Source source_of(Subject subject, const Plan& plan) {
  if (subject == Subject::kHead) return {plan.header.head};
  if (subject == Subject::kBase) return {plan.header.base};
  return {plan.header.base, plan.header.head, plan.project.test_paths};
}

bool lists_all_tests(const triage::Execution& execution) {
  const auto passed = [](const triage::Attempt& attempt) {
    return attempt.result.outcome == Outcome::kPassed;
  };
  const auto hides_tests = [](const triage::Attempt& attempt) {
    const Meaning meaning = attempt.diagnosis.meaning;
    return meaning == Meaning::kSetUp || meaning == Meaning::kEnvironment ||
           meaning == Meaning::kInfrastructure;
  };
  return !execution.problem && execution.lost.empty() &&
         std::ranges::any_of(execution.attempts, passed) &&
         std::ranges::none_of(execution.attempts, hides_tests);
}

triage::Budget budget_of(const Plan& plan, const config::Suite& suite) {
  return {plan.project.max_reruns, triage::Budget{}.batch_runs + suite.min_runs - 1};
}

}  // namespace

SuiteTrial::SuiteTrial(const Plan& plan, const SuitePlan& suite, Executor& executor,
                       const store::BaseHistory& history)
    : plan_(plan),
      suite_(suite),
      executor_(executor),
      casebook_(budget_of(plan, suite.suite),
                [&](const std::string& test) { return history.of(suite.suite.name, test); }) {}

bool SuiteTrial::attempt(Rerun rerun, const std::vector<std::string>& tests) {
  const Side side = rerun.subject == Subject::kHead ? Side::kHead : Side::kBase;
  if (executor_.build_with_retries(side, source_of(rerun.subject, plan_))) {
    casebook_.note_unbuildable(rerun.subject);
    return false;
  }
  const bool whole = rerun.setting == Setting::kBatch;
  const Duration start = executor_.running_time();
  triage::Execution execution = executor_.run(side, suite_.suite, whole ? suite_.tests : tests);
  execution.timed_out = executor_.running_time() - start >= suite_.suite.timeout;
  const bool cannot_start = execution.attempts.empty() ||
                            (!suite_.suite.report &&
                             execution.attempts.front().diagnosis.meaning == Meaning::kEnvironment);
  if (rerun.subject == Subject::kBase && suite_.is_new && cannot_start) {
    execution = {};  // Base has nothing to run, which is no failure of base.
    execution.absent = tests;
  }
  if (whole && rerun.subject != Subject::kOverlay && lists_all_tests(execution)) {
    listed_.insert(side);
  }
  casebook_.add(rerun, execution);
  return true;
}

void SuiteTrial::run_head() {
  for (int run = 0; run < suite_.suite.min_runs; ++run) attempt(kHeadBatch, {});
}

bool SuiteTrial::run_base() { return attempt({Subject::kBase, Setting::kBatch}, {}); }

std::string SuiteTrial::prove() {
  const bool overlaid = std::ranges::any_of(plan_.change.paths, [&](const std::string& path) {
    return glob_match_any(plan_.project.test_paths, path);
  });
  if (!overlaid && has_listed(Side::kBase)) return {};
  if (attempt({overlaid ? Subject::kOverlay : Subject::kBase, Setting::kBatch}, {})) return {};
  return overlaid ? "the proof: base does not build with head's tests"
                  : "the proof: base does not build";
}

// A failure that will not come back is reported with enough attempts to mean something.
void SuiteTrial::repeat_failures_seen_elsewhere(Duration deadline) {
  constexpr int kAttempts = 20;
  const int attempts = std::min(kAttempts, plan_.project.max_reruns / 2);
  for (int round = 0; round < attempts; ++round) {
    for (const Subject subject : {Subject::kHead, Subject::kBase}) {
      std::vector<std::string> tests;
      for (const auto& [test, tally] : plan_.seen_there) {
        const triage::Evidence* evidence = casebook_.find(test);
        if (evidence == nullptr || !evidence->head.total().always_passed()) continue;
        const triage::Observations& side =
            subject == Subject::kHead ? evidence->head : evidence->base;
        if (side.total().runs <= round && !side.absent() && !side.unbuildable)
          tests.push_back(test);
      }
      if (!tests.empty() && executor_.running_time() < deadline)
        attempt({subject, Setting::kAlone}, tests);
    }
  }
}

void SuiteTrial::settle(Duration deadline) {
  repeat_failures_seen_elsewhere(deadline);
  triage::make_reruns(
      casebook_, [&] { return executor_.running_time() >= deadline; },
      [&](Rerun rerun, const std::vector<std::string>& tests) { attempt(rerun, tests); });
}

}  // namespace regraft::flow
