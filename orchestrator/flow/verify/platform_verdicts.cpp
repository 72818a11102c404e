#include "flow/verify/platform_verdicts.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "flow/verify/same_tests.hpp"
#include "runner/reproduce.hpp"

namespace regraft::flow {
namespace {

// A pytest module is a test only while it cannot be imported. Once head has tests in it, it is
// mended, and not missing.
void drop_mended_modules(std::vector<triage::Judged>& verdicts) {
  std::set<std::string> on_head;
  for (const auto& [test, ground] : verdicts) {
    if (ground != triage::Ground::kMissing) on_head.insert(test.id);
  }
  std::erase_if(verdicts, [&](const triage::Judged& judged) {
    if (judged.ground != triage::Ground::kMissing) return false;
    const auto within = on_head.lower_bound(judged.test.id + ".");
    return within != on_head.end() && within->starts_with(judged.test.id + ".");
  });
}

// Such a failure may be excused, or need no excuse, and yet it shows nothing of head.
bool is_shared_with_base(triage::Ground ground) {
  using enum triage::Ground;
  return ground == kSameFailure || ground == kMachineChanged || ground == kNeverRan ||
         ground == kHidden;
}

runner::Revision head_in_a_clone(const Plan& plan) {
  if (plan.merged.empty()) return {plan.header.head};
  return {plan.header.base, plan.merged};
}

}  // namespace

void PlatformVerdicts::add_build(TestVerdict build) {
  if (blocks(build)) broken_ = findings_.tested = true;
  build.reproduce = runner::reproduce_build(head_in_a_clone(plan_), part_.platform);
  const auto earlier = std::ranges::find(tests_, kBuildTest, &TestVerdict::id);
  if (earlier != tests_.end()) {
    --counts_[earlier->verdict];
    tests_.erase(earlier);
  }
  add(std::move(build));
}

void PlatformVerdicts::add_suite(SuiteTrial& trial, const Executor& executor) {
  const config::Suite& suite = trial.plan().suite;
  std::vector<triage::Judged> verdicts = trial.casebook().verdicts();
  if (suite.kind == config::SuiteKind::kPytest) drop_mended_modules(verdicts);
  doubt_moved_failures(verdicts, trial.casebook());
  std::set<std::string> removed;
  if (trial.plan().tests.empty()) {
    removed = removed_tests(verdicts, trial.casebook(), repository_, plan_.change);
  }
  for (auto& [test, ground] : verdicts) {
    if (ground == triage::Ground::kUnknown || removed.contains(test.id)) continue;
    if (!plan_.named_tests.empty()) findings_.named_tests.insert(test.id);
    if (test.head.runs > 0 && test.id != kSuiteTest) findings_.tested = true;
    if (test.head.passes() > 0 && test.id != kSuiteTest) any_passed_ = true;
    any_shared_failure_ = any_shared_failure_ || is_shared_with_base(ground);
    test.suite = suite.name;
    test.platform = name_;
    compare_with_other_run(test);
    if (test.verdict != Verdict::kPassed) {
      const bool whole = test.id == kSuiteTest || test.batch_only;
      test.reproduce =
          runner::reproduce_test(head_in_a_clone(plan_), part_.platform, suite,
                                 whole ? "" : test.id, executor.command_for(suite.name, test.id));
    }
    add(std::move(test));
  }
  if (!removed.empty()) {
    left_out_.push_back({name_, suite.name,
                         fmt::format("{} that the change removes or renames, such as {}",
                                     count_of(removed.size(), "test"), *removed.begin())});
  }
}

void PlatformVerdicts::compare_with_other_run(TestVerdict& test) const {
  const auto there = plan_.seen_there.find(test.id);
  if (there == plan_.seen_there.end() || there->second.failures == 0) return;
  const std::string before =
      fmt::format("It failed {}/{} there", there->second.failures, there->second.runs);
  if (test.verdict != Verdict::kPassed) {
    test.reason = fmt::format("{}. {}", before, test.reason);
    return;
  }
  if (plan_.same_head_there) test.verdict = Verdict::kFlaky;
  test.reason = test.head == test.base
                    ? fmt::format("{}; 0/{} here, on head and on base.", before, test.head.runs)
                    : fmt::format("{}; here 0/{} on head and {}/{} on base.", before,
                                  test.head.runs, test.base.failures, test.base.runs);
}

void PlatformVerdicts::add(TestVerdict test) {
  ++counts_[test.verdict];
  if (test.verdict != Verdict::kPassed) tests_.push_back(std::move(test));
}

Coverage PlatformVerdicts::coverage() {
  if (part_.runners.empty()) return part_.required ? Coverage::kIncomplete : Coverage::kLeftOut;
  if (broken_ || unfinished_) return Coverage::kIncomplete;
  if (findings_.tested) {
    // Tests asked for by name are those in doubt, so all of them may well fail.
    const bool shows_nothing = !any_passed_ && counts_[Verdict::kRegression] == 0 &&
                               any_shared_failure_ && plan_.named_tests.empty();
    if (!shows_nothing) return Coverage::kTested;
    left_out_.push_back({name_, "",
                         "no selected test passed, so nothing shows that head works: mend the "
                         "failures that base shares, or the machine",
                         true});
    return Coverage::kIncomplete;
  }
  // Tests asked for by name need not exist on every platform; the run checks that one has them.
  const bool none_apply = !plan_.named_tests.empty() && findings_.named_tests.empty();
  if (part_.suites.empty() || none_apply) return Coverage::kBuildOnly;
  left_out_.push_back({name_, "", "tests were selected, and none of them executed", true});
  return Coverage::kIncomplete;
}

void PlatformVerdicts::add_unfinished(const SuiteGroup& group, std::string_view fault) {
  const std::string reason = fmt::format("No runner could finish the work: {}.", first_line(fault));
  unfinished_ = true;
  if (group.empty()) add({std::string(kBuildTest), "", name_, Verdict::kInfrastructure, reason});
  for (const SuitePlan* suite : group) {
    add({std::string(kSuiteTest), suite->suite.name, name_, Verdict::kInfrastructure, reason});
  }
}

PlatformFindings PlatformVerdicts::finish(store::Database& database, RunId run,
                                          store::PlatformWriter& writer) {
  for (const std::string& suite : part_.dropped) {
    add({std::string(kSuiteTest), suite, name_, Verdict::kInconclusive,
         "Base runs this suite here, and head's configuration does not: waive this if that is "
         "meant."});
  }
  const Coverage covered = coverage();
  if (plan_.prove && covered == Coverage::kTested && counts_[Verdict::kFixed] == 0) {
    left_out_.push_back({name_, "", "a proof, since no test fails on base and passes on head"});
  }
  store::Transaction transaction(database);
  store::add_omissions(database, run, left_out_);
  writer.finish(covered, counts_, tests_);
  transaction.commit();
  return findings_;
}

}  // namespace regraft::flow
