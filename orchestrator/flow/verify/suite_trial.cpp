#include "flow/verify/suite_trial.hpp"

#include <algorithm>
#include <utility>

#include "base/glob.hpp"
#include "results/places.hpp"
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

SuiteTrial::SuiteTrial(const Plan& plan, Shard shard, Executor& executor, PlatformRecord& record,
                       RerunBudget& budget)
    : plan_(plan),
      shard_(std::move(shard)),
      suite_(*shard_.suite),
      executor_(executor),
      budget_(budget),
      own_(shard_.tests.begin(), shard_.tests.end()),
      casebook_(budget_of(plan, suite_.suite),
                [&record, &name = suite_.suite.name](const std::string& test) {
                  return record.history_of(name, test);
                }) {}

bool SuiteTrial::covers(std::string_view test) const {
  if (shard_.kind == Shard::Kind::kWhole) return true;
  const std::string_view listed = results::listed_id(test);
  return shard_.kind == Shard::Kind::kPart ? own_.contains(listed)
                                           : !shard_.listed->on_head.contains(listed);
}

bool SuiteTrial::has_unlisted_results() const {
  return std::ranges::any_of(
      reported_, [&](const std::string& test) { return !shard_.listed->on_head.contains(test); });
}

triage::Execution SuiteTrial::execute(Side side, Setting setting,
                                      const std::vector<std::string>& tests) {
  if (setting == Setting::kAlone) return executor_.run(side, suite_.suite, tests);
  if (shard_.tests.empty()) return executor_.run(side, suite_.suite, suite_.tests);
  return executor_.run_part(side, suite_.suite, shard_.tests);
}

bool SuiteTrial::attempt(Rerun rerun, const std::vector<std::string>& tests) {
  const Side side = rerun.subject == Subject::kHead ? Side::kHead : Side::kBase;
  if (executor_.build_with_retries(side, source_of(rerun.subject, plan_))) {
    casebook_.note_unbuildable(rerun.subject);
    return false;
  }
  const Duration start = executor_.running_time();
  triage::Execution execution = execute(side, rerun.setting, tests);
  execution.timed_out = executor_.running_time() - start >= suite_.suite.timeout;
  const bool cannot_start = execution.attempts.empty() ||
                            (!suite_.suite.report &&
                             execution.attempts.front().diagnosis.meaning == Meaning::kEnvironment);
  if (rerun.subject == Subject::kBase && suite_.is_new && cannot_start) {
    execution = {};  // Base has nothing to run, which is no failure of base.
    execution.absent = tests;
  }
  if (rerun.setting == Setting::kBatch && rerun.subject != Subject::kOverlay &&
      lists_all_tests(execution)) {
    listed_.insert(side);
  }
  if (side == Side::kHead && shard_.kind == Shard::Kind::kPart) {
    for (const triage::Attempt& made : execution.attempts) reported_.insert(made.result.id);
  }
  if (std::exchange(lease_, executor_.leases()) != executor_.leases()) casebook_.compare_afresh();
  casebook_.add(rerun, execution);
  return true;
}

bool SuiteTrial::rerun(Rerun rerun, const std::vector<std::string>& tests) {
  const Duration start = executor_.running_time();
  const bool built = attempt(rerun, tests);
  budget_.spend(executor_.running_time() - start);
  return built;
}

void SuiteTrial::run_head() {
  if (shard_.kind == Shard::Kind::kRest) return casebook_.add(kHeadBatch, {});
  for (int run = 0; run < suite_.suite.min_runs; ++run) attempt(kHeadBatch, {});
  gpus_ = describe(executor_.devices());
}

bool SuiteTrial::run_base() { return attempt({Subject::kBase, Setting::kBatch}, {}); }

std::string SuiteTrial::prove() {
  const bool overlaid = std::ranges::any_of(plan_.change.paths, [&](const std::string& path) {
    return glob_match_any(plan_.project.test_paths, path);
  });
  if (shard_.kind == Shard::Kind::kRest || (!overlaid && has_listed(Side::kBase))) return {};
  if (rerun({overlaid ? Subject::kOverlay : Subject::kBase, Setting::kBatch}, {})) return {};
  return overlaid ? "the proof: base does not build with head's tests"
                  : "the proof: base does not build";
}

// A failure that will not come back is reported with enough attempts to mean something.
void SuiteTrial::repeat_failures_seen_elsewhere() {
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
      if (!tests.empty() && !budget_.is_spent()) rerun({subject, Setting::kAlone}, tests);
    }
  }
}

void SuiteTrial::settle() {
  // Whatever base does with a listed test that head passes over, the run is undecided.
  for (const std::string& test : never_ran()) {
    const triage::Evidence* evidence = casebook_.find(test);
    if (evidence != nullptr && evidence->head.absent()) casebook_.dismiss(test);
  }
  repeat_failures_seen_elsewhere();
  triage::make_reruns(
      casebook_, [&] { return budget_.is_spent(); },
      [&](Rerun next, const std::vector<std::string>& tests) { rerun(next, tests); });
}

std::vector<std::string> SuiteTrial::never_ran() const {
  std::set<std::string_view> ran;
  for (const std::string& test : reported_) ran.insert(results::listed_id(test));
  std::vector<std::string> tests;
  std::ranges::copy_if(own_, std::back_inserter(tests),
                       [&](const std::string& test) { return !ran.contains(test); });
  return tests;
}

std::vector<Finding> SuiteTrial::findings() {
  std::vector<Finding> all;
  bool process_blocks = false;
  for (auto& [test, ground] : casebook_.verdicts()) {
    const bool is_process = test.id == kSuiteTest;
    process_blocks = process_blocks || (is_process && blocks(test));
    if (!is_process && !covers(test.id) && !reported_.contains(test.id)) continue;
    const triage::Evidence& evidence = *casebook_.find(test.id);
    std::string command = executor_.command_for(suite_.suite.name, test.id);
    all.push_back({std::move(test), ground,
                   evidence.recorded || evidence.base.total().runs + evidence.base.skips > 0,
                   evidence.recorded_failure, std::move(command)});
  }
  // The failure of the process stands for the tests that it never reached.
  if (process_blocks) return all;
  const std::vector<std::string> unrun = never_ran();
  std::erase_if(
      all, [&](const Finding& found) { return std::ranges::binary_search(unrun, found.test.id); });
  for (const std::string& test : unrun) {
    all.push_back({{.id = test,
                    .verdict = Verdict::kInconclusive,
                    .reason = "Head lists this test, and gave no result for it: make the suite run "
                              "it, or stop listing it."},
                   triage::Ground::kNoResult});
  }
  return all;
}

}  // namespace regraft::flow
