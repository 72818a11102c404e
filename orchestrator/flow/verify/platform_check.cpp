#include "flow/verify/platform_check.hpp"

#include <algorithm>
#include <deque>

#include "flow/verify/same_tests.hpp"
#include "triage/build_rule.hpp"

namespace regraft::flow {
namespace {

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

class PlatformCheck {
 public:
  PlatformCheck(const git::Repository& repository, store::Database& database, Progress& progress,
                const Cancel& cancel, RunId run, const Plan& plan, const PlatformPlan& part,
                const std::vector<CommitId>& history)
      : database_(database),
        progress_(progress),
        cancel_(cancel),
        run_(run),
        plan_(plan),
        part_(part),
        name_(part.platform.name),
        writer_(database, run, name_, part.platform.emulated),
        wording_(plan.project.wording),
        history_(database, run, name_, history),
        verdicts_(repository, plan, part) {}

  PlatformFindings check(runner::Pool& runners) {
    if (!part_.runners.empty()) {
      for (const SuiteGroup& group : groups_of(part_)) {
        if (!verdicts_.build_is_broken()) check_somewhere(runners, group);
      }
    }
    return verdicts_.finish(database_, run_, writer_);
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
        if (moves == kMaxMoves) return verdicts_.add_unfinished(group, fault.what());
        progress_.warn(fmt::format("{}: {}; starting again", name_, fault.what()));
        verdicts_.leave_out({name_, "", fmt::format("an unfinished try: {}", fault.what())});
        request.avoid.push_back(fault.runner());
      }
    }
  }

  SideSetup base_setup() const {
    SideSetup base{plan_.header.base, part_.on_base};
    for (const SuitePlan& suite : part_.suites) base.suites[suite.suite.name] = suite.on_base;
    return base;
  }

  // Nothing is kept until the last attempt is made: a runner's fault voids the whole comparison.
  void check_on(Executor& executor, const SuiteGroup& group) {
    const std::optional<TestVerdict> build = judge_build(executor);
    if (build && blocks(*build)) return verdicts_.add_build(*build);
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
    for (Omission& gap : gaps) verdicts_.leave_out(std::move(gap));
    same_tests.save(run_);
    if (build) verdicts_.add_build(*build);
    for (SuiteTrial& trial : trials) verdicts_.add_suite(trial, executor);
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
                       .base = base.tally};
  }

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
  PlatformVerdicts verdicts_;
  Duration rerun_time_{};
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
