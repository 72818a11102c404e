#include "flow/verify/platform_check.hpp"

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "flow/verify/same_tests.hpp"
#include "runner/reproduce.hpp"
#include "triage/build_rule.hpp"

namespace regraft::flow {
namespace {

using SuiteGroup = std::vector<const SuitePlan*>;

// Suites that the same runners fit share one session, and so one build.
std::vector<SuiteGroup> groups_of(const PlatformPlan& part) {
  std::vector<SuiteGroup> groups;
  for (const SuitePlan& suite : part.suites) {
    const auto group = std::ranges::find_if(groups, [&](const SuiteGroup& some) {
      return some.front()->suite.needs == suite.suite.needs;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&suite);
  }
  if (groups.empty()) groups.emplace_back();  // It still has to build.
  return groups;
}

// A test that was named without its suite is looked for in each, and one having it is enough.
void dismiss_tests_of_other_suites(std::deque<SuiteTrial>& trials,
                                   const std::vector<std::string>& named) {
  for (const std::string& test : named) {
    const auto lacks_it = [&](SuiteTrial& trial) {
      const triage::Evidence* evidence = trial.casebook().find(test);
      return evidence == nullptr || evidence->head.absent();
    };
    if (std::ranges::all_of(trials, lacks_it)) continue;
    for (SuiteTrial& trial : trials) {
      if (lacks_it(trial)) trial.casebook().dismiss(test);
    }
  }
}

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

class PlatformCheck {
 public:
  PlatformCheck(const git::Repository& repository, store::Database& database, Progress& progress,
                const Cancel& cancel, RunId run, const Plan& plan, const PlatformPlan& part,
                const std::vector<CommitId>& history)
      : repository_(repository),
        database_(database),
        progress_(progress),
        cancel_(cancel),
        run_(run),
        plan_(plan),
        part_(part),
        name_(part.platform.name),
        writer_(database, run, name_, part.platform.emulated),
        wording_(plan.project.wording),
        history_(database, run, name_, history) {}

  PlatformFindings check(runner::Pool& runners) {
    if (!part_.runners.empty()) {
      for (const SuiteGroup& group : groups_of(part_)) {
        if (!broken_) check_somewhere(runners, group);
      }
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
    store::Transaction transaction(database_);
    store::add_omissions(database_, run_, left_out_);
    writer_.finish(covered, counts_, tests_);
    transaction.commit();
    return findings_;
  }

 private:
  void check_somewhere(runner::Pool& runners, const SuiteGroup& group) {
    runner::LeaseRequest request{part_.platform, {}, plan_.work_trees, plan_.header.trusted};
    request.cancel = cancel_;
    if (!group.empty()) request.needs = group.front()->suite.needs;
    const bool has_choice = (group.empty() ? part_.runners : group.front()->runners).size() > 1;
    for (int moves = 0;; ++moves) {
      try {
        progress_.step(fmt::format("{}: waiting for a runner", name_));
        Executor executor(database_, progress_, cancel_, runners.lease(request), writer_, wording_,
                          {plan_.header.head, part_.platform}, base_setup(),
                          has_choice && moves < kMaxMoves);
        return check_on(executor, group);
      } catch (const runner::RunnerFault& fault) {
        if (moves == kMaxMoves) return give_up(group, fault.what());
        progress_.warn(fmt::format("{}: {}; starting again", name_, fault.what()));
        left_out_.push_back({name_, "", fmt::format("an unfinished try: {}", fault.what())});
        request.avoid.push_back(fault.runner());
      }
    }
  }

  SideSetup base_setup() const {
    SideSetup base{plan_.header.base, part_.on_base};
    for (const SuitePlan& suite : part_.suites) base.suites[suite.suite.name] = suite.on_base;
    return base;
  }

  void give_up(const SuiteGroup& group, std::string_view fault) {
    const std::string reason =
        fmt::format("No runner could finish the work: {}.", first_line(fault));
    unfinished_ = true;
    if (group.empty()) add({std::string(kBuildTest), "", name_, Verdict::kInfrastructure, reason});
    for (const SuitePlan* suite : group) {
      add({std::string(kSuiteTest), suite->suite.name, name_, Verdict::kInfrastructure, reason});
    }
  }

  // Nothing is kept until the last attempt is made: a runner's fault voids the whole comparison.
  void check_on(Executor& executor, const SuiteGroup& group) {
    const std::optional<TestVerdict> build = judge_build(executor);
    if (build && blocks(*build)) {
      broken_ = findings_.tested = true;
      return add_build(*build);
    }
    std::deque<SuiteTrial> trials;
    SameTests same_tests(database_, plan_, part_, history_, executor);
    std::vector<Omission> gaps;
    for (const SuitePlan* suite : group) {
      SuiteTrial& trial = trials.emplace_back(plan_, *suite, executor, history_);
      if (auto gap = same_tests.run_first(trial)) gaps.push_back(std::move(*gap));
    }
    dismiss_tests_of_other_suites(trials, plan_.named_tests);
    const Duration start = executor.running_time();
    const Duration deadline = start + plan_.project.rerun_time - rerun_time_;
    for (SuiteTrial& trial : trials) trial.settle(deadline);
    for (SuiteTrial& trial : trials) {
      if (!plan_.prove) break;
      if (std::string why = trial.prove(); !why.empty()) {
        gaps.push_back({name_, trial.plan().suite.name, std::move(why)});
      }
      trial.settle(deadline);
    }

    rerun_time_ += executor.running_time() - start;
    left_out_.insert(left_out_.end(), gaps.begin(), gaps.end());
    same_tests.save(run_);
    if (build) add_build(*build);
    for (SuiteTrial& trial : trials) collect(trial, executor);
  }

  // Nothing when head builds at once.
  std::optional<TestVerdict> judge_build(Executor& executor) const {
    const std::optional<triage::Attempt> failure = executor.build(Side::kHead, {plan_.header.head});
    if (!failure) return std::nullopt;
    triage::Builds head;
    triage::Builds base;
    head.add(failure);
    triage::BuildDecision decision;
    while ((decision = triage::judge_build(head, base, plan_.project.max_reruns)).next) {
      const Side side = *decision.next;
      triage::Builds& builds = side == Side::kHead ? head : base;
      if (builds.tally.runs > 0) executor.forget(side);
      builds.add(
          executor.build(side, {side == Side::kHead ? plan_.header.head : plan_.header.base}));
    }
    if (base.last_failed) executor.forget(Side::kBase);  // The tests may yet need it.
    return TestVerdict{.id = std::string(kBuildTest),
                       .platform = name_,
                       .verdict = decision.verdict,
                       .reason = decision.reason,
                       .head = head.tally,
                       .base = base.tally,
                       .reproduce = runner::reproduce_build(head_in_a_clone(), part_.platform)};
  }

  [[nodiscard]] runner::Revision head_in_a_clone() const {
    if (plan_.merged.empty()) return {plan_.header.head};
    return {plan_.header.base, plan_.merged};
  }

  // Each group of suites builds, and a platform has one verdict on its build: the last.
  void add_build(const TestVerdict& build) {
    const auto earlier = std::ranges::find(tests_, kBuildTest, &TestVerdict::id);
    if (earlier != tests_.end()) {
      --counts_[earlier->verdict];
      tests_.erase(earlier);
    }
    add(build);
  }

  void collect(SuiteTrial& trial, const Executor& executor) {
    const config::Suite& suite = trial.plan().suite;
    std::vector<triage::Judged> verdicts = trial.casebook().verdicts();
    if (suite.kind == config::SuiteKind::kPytest) drop_mended_modules(verdicts);
    std::set<std::string> removed;
    if (trial.plan().tests.empty()) {
      removed = removed_tests(verdicts, trial.casebook(), repository_, plan_.change);
    }
    for (auto& [test, ground] : verdicts) {
      if (ground == triage::Ground::kUnknown || removed.contains(test.id)) continue;
      if (!plan_.named_tests.empty()) findings_.named_tests.insert(test.id);
      if (test.head.runs > 0 && test.id != kSuiteTest) findings_.tested = true;
      if (test.head.passes() > 0 && test.id != kSuiteTest) any_passed_ = true;
      test.suite = suite.name;
      test.platform = name_;
      compare_with_other_run(test);
      if (test.verdict != Verdict::kPassed) {
        const bool whole = test.id == kSuiteTest || test.batch_only;
        test.reproduce =
            runner::reproduce_test(head_in_a_clone(), part_.platform, suite, whole ? "" : test.id,
                                   executor.command_for(suite.name, test.id));
      }
      add(std::move(test));
    }
    if (!removed.empty()) {
      left_out_.push_back({name_, suite.name,
                           fmt::format("{} that the change removes, such as {}",
                                       count_of(removed.size(), "test"), *removed.begin())});
    }
  }

  void compare_with_other_run(TestVerdict& test) const {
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

  void add(TestVerdict test) {
    ++counts_[test.verdict];
    if (test.verdict != Verdict::kPassed) tests_.push_back(std::move(test));
  }

  Coverage coverage() {
    if (part_.runners.empty()) return part_.required ? Coverage::kIncomplete : Coverage::kLeftOut;
    if (broken_ || unfinished_) return Coverage::kIncomplete;
    if (findings_.tested) {
      // Tests asked for by name are those in doubt, so all of them may well fail.
      const bool shows_nothing = !any_passed_ && counts_[Verdict::kRegression] == 0 &&
                                 counts_[Verdict::kPreexisting] > 0 && plan_.named_tests.empty();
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

  const git::Repository& repository_;  // Another thread's.
  store::Database& database_;
  Progress& progress_;
  const Cancel& cancel_;
  RunId run_;
  const Plan& plan_;
  const PlatformPlan& part_;
  const std::string& name_;
  store::PlatformWriter writer_;
  triage::Wording wording_;
  store::BaseHistory history_;

  Duration rerun_time_{};
  bool broken_ = false;  // Head does not build.
  bool any_passed_ = false;
  bool unfinished_ = false;  // No runner got through some suites.
  VerdictCounts counts_;
  std::vector<TestVerdict> tests_;
  std::vector<Omission> left_out_;
  PlatformFindings findings_;
};

}  // namespace

PlatformFindings check_platform(const git::Repository& repository, store::Database& database,
                                Progress& progress, const Cancel& cancel, runner::Pool& runners,
                                RunId run, const Plan& plan, const PlatformPlan& part,
                                const std::vector<CommitId>& history) {
  return PlatformCheck(repository, database, progress, cancel, run, plan, part, history)
      .check(runners);
}

}  // namespace regraft::flow
