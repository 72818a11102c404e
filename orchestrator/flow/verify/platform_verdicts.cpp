#include "flow/verify/platform_verdicts.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "flow/verify/same_tests.hpp"
#include "runner/reproduce.hpp"

namespace regraft::flow {
namespace {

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

PlatformVerdicts::PlatformVerdicts(const git::Repository& repository, const Plan& plan,
                                   const PlatformPlan& part)
    : repository_(repository), plan_(plan), part_(part), name_(part.platform.name) {
  for (const SuitePlan& suite : part.suites) suites_.emplace_back(name_, suite);
}

SuiteFindings& PlatformVerdicts::of(const SuitePlan& suite) {
  return suites_.at(static_cast<std::size_t>(&suite - part_.suites.data()));
}

TestVerdict PlatformVerdicts::add_build(TestVerdict build) {
  build.platform = name_;
  build.reproduce = runner::reproduce_build(head_in_a_clone(plan_), part_.platform);
  if (!broken_) build_ = build;
  if (blocks(build)) broken_ = findings_.tested = true;
  return build;
}

void PlatformVerdicts::add_unfinished(const SuitePlan* suite, std::string_view fault) {
  unfinished_ = true;
  TestVerdict verdict{std::string(suite == nullptr ? kBuildTest : kSuiteTest), "", name_,
                      Verdict::kInfrastructure,
                      fmt::format("No runner could finish the work: {}.", first_line(fault))};
  if (suite == nullptr) {
    build_ = std::move(verdict);
  } else {
    of(*suite).add_unfinished(std::move(verdict));
  }
}

void PlatformVerdicts::add_refusal(std::string_view why) {
  unfinished_ = true;
  leave_out({name_, "", std::string(why), true});
}

void PlatformVerdicts::leave_out(Omission omission) {
  const auto is_same = [&](const Omission& other) {
    return other.suite == omission.suite && other.reason == omission.reason;
  };
  if (std::ranges::none_of(left_out_, is_same)) left_out_.push_back(std::move(omission));
}

TestVerdict PlatformVerdicts::described(Finding found, const config::Suite& suite) const {
  TestVerdict test = std::move(found.test);
  test.suite = suite.name;
  test.platform = name_;
  compare_with_other_run(test);
  if (test.verdict != Verdict::kPassed) {
    const bool whole = test.id == kSuiteTest || test.batch_only;
    test.reproduce = runner::reproduce_test(head_in_a_clone(plan_), part_.platform, suite,
                                            whole ? "" : test.id, found.command);
  }
  return test;
}

std::vector<TestVerdict> PlatformVerdicts::take_certain_regressions(const SuitePlan& suite) {
  std::vector<TestVerdict> tests;
  for (Finding& found : of(suite).take_certain_regressions()) {
    tests.push_back(described(std::move(found), suite.suite));
  }
  return tests;
}

void PlatformVerdicts::add_suite(const SuiteFindings& found) {
  const config::Suite& suite = found.plan().suite;
  for (Omission& gap : found.gaps()) leave_out(std::move(gap));
  std::vector<Finding> tests = found.tests();
  std::set<std::string> removed;
  if (found.plan().tests.empty()) removed = removed_tests(tests, repository_, plan_.change);
  for (Finding& one : tests) {
    const TestVerdict& test = one.test;
    if (one.ground == triage::Ground::kUnknown || removed.contains(test.id)) continue;
    if (!plan_.named_tests.empty()) findings_.named_tests.insert(test.id);
    if (test.head.runs > 0 && test.id != kSuiteTest) findings_.tested = true;
    if (test.head.passes() > 0 && test.id != kSuiteTest) any_passed_ = true;
    any_shared_failure_ = any_shared_failure_ || is_shared_with_base(one.ground);
    add(described(std::move(one), suite));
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

PlatformFindings PlatformVerdicts::finish(PlatformRecord& record) {
  if (build_) add(*build_);
  for (const SuiteFindings& suite : suites_) {
    add_suite(suite);
    if (!plan_.header.trusted) continue;
    for (const store::TestListKey& list : suite.lists()) record.add_test_list(list);
  }
  for (const std::string& suite : part_.dropped) {
    add({std::string(kSuiteTest), suite, name_, Verdict::kInconclusive,
         "Base runs this suite here, and head's configuration does not: waive this if that is "
         "meant."});
  }
  const Coverage covered = coverage();
  if (plan_.prove && covered == Coverage::kTested && counts_[Verdict::kFixed] == 0) {
    left_out_.push_back({name_, "", "a proof, since no test fails on base and passes on head"});
  }
  record.finish(covered, counts_, tests_, left_out_);
  return findings_;
}

}  // namespace regraft::flow
