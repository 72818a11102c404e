#include "flow/verify/platform_check.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "policy/splitting.hpp"
#include "triage/build_rule.hpp"

namespace regraft::flow {
namespace {

// Without `build_needs`, a second runner builds again. That is worth it for a build this short.
constexpr Duration kCheapBuild = std::chrono::minutes(1);
// How long a shard that gave up its device waits for the same runner, while others may be idle.
constexpr Duration kWaitForOwnRunner = std::chrono::minutes(10);

bool wants_listing(const Shard& shard) {
  const SuitePlan& plan = *shard.suite;
  return shard.kind == Shard::Kind::kWhole && plan.tests.empty() &&
         (plan.suite.shards > 1 || !plan.suite.list.empty());
}

// How many shards it stands for: once listed, its parts and the rest.
int shards_in(const Shard& shard) { return wants_listing(shard) ? shard.suite->parts + 1 : 1; }

// How many shards at the front of the queue the same runners fit.
std::size_t fitting_alike(const std::deque<Shard>& queue) {
  const auto other = std::ranges::find_if(queue, [&](const Shard& shard) {
    return shard.suite->suite.needs != queue.front().suite->suite.needs;
  });
  return static_cast<std::size_t>(other - queue.begin());
}

// Suites that the same runners fit come together, so that they can share a session and its build.
std::deque<Shard> whole_shards(const PlatformPlan& part) {
  std::deque<Shard> queue;
  for (const SuitePlan& suite : part.suites) {
    const auto last_alike = std::find_if(queue.rbegin(), queue.rend(), [&](const Shard& shard) {
      return shard.suite->suite.needs == suite.suite.needs;
    });
    queue.insert(last_alike == queue.rend() ? queue.end() : last_alike.base(), Shard{&suite});
  }
  return queue;
}

SideSetup base_setup(const Plan& plan, const PlatformPlan& part) {
  SideSetup base{plan.header.base, part.on_base};
  for (const SuitePlan& suite : part.suites) base.suites[suite.suite.name] = suite.on_base;
  return base;
}

// Nothing when head builds at once.
std::optional<TestVerdict> judge_build(Executor& executor, const Plan& plan) {
  const std::optional<triage::Attempt> failure = executor.build(Side::kHead, {plan.header.head});
  if (!failure) return std::nullopt;
  triage::Builds head;
  triage::Builds base;
  head.add(failure);
  triage::BuildDecision decision;
  while ((decision = triage::judge_build(head, base, plan.project.max_reruns)).next) {
    const Side side = *decision.next;
    triage::Builds& builds = side == Side::kHead ? head : base;
    if (builds.tally.runs > 0) executor.forget(side);
    builds.add(executor.build(side, {side == Side::kHead ? plan.header.head : plan.header.base}));
  }
  if (base.last_failed) executor.forget(Side::kBase);  // The tests may yet need it.
  return TestVerdict{.id = std::string(kBuildTest),
                     .verdict = decision.verdict,
                     .reason = decision.reason,
                     .head = head.tally,
                     .base = base.tally};
}

// A test that was named without its suite is looked for in each, and one having it is enough.
void dismiss_tests_of_other_suites(const std::vector<triage::Casebook*>& casebooks,
                                   const std::vector<std::string>& named) {
  for (const std::string& test : named) {
    const auto lacks_it = [&](const triage::Casebook* casebook) {
      const triage::Evidence* evidence = casebook->find(test);
      return evidence == nullptr || evidence->head.absent();
    };
    if (std::ranges::all_of(casebooks, lacks_it)) continue;
    for (triage::Casebook* casebook : casebooks) {
      if (lacks_it(casebook)) casebook->dismiss(test);
    }
  }
}

}  // namespace

PlatformCheck::PlatformCheck(const Clone& clone, store::Database database, runner::Pool& runners,
                             const Cancel& cancel, RunId run, RunWatch& watch, const Plan& plan,
                             const PlatformPlan& part, const std::vector<CommitId>& history)
    : database_(std::move(database)),
      watch_(watch),
      plan_(plan),
      part_(part),
      name_(part.platform.name),
      wording_(plan.project.wording),
      record_(database_, run, part.platform, history),
      budget_(plan.project.rerun_time),
      verdicts_(clone.repository, plan, part),
      tasks_(cancel),
      context_{record_, runners, clone.progress, wording_, tasks_.cancel()},
      builds_(context_, lease_for({})) {
  for (const SuitePlan& suite : part.suites) count_shards(shards_in({&suite}));
  if (part.suites.empty() && !part.runners.empty()) count_shards(1);
}

PlatformFindings PlatformCheck::check() {
  if (!part_.runners.empty()) start(whole_shards(part_));
  tasks_.wait();
  count_shards(-shards_left_);
  return verdicts_.finish(record_);
}

void PlatformCheck::count_shards(int more) {
  const std::scoped_lock lock(mutex_);
  shards_left_ += more;
  watch_.add_shards(more);
}

runner::LeaseRequest PlatformCheck::lease_for(const Queue& queue) const {
  runner::LeaseRequest request{part_.platform, {}, plan_.work_trees, plan_.header.trusted};
  request.cancel = tasks_.cancel();
  if (!queue.empty()) request.needs = queue.front().suite->suite.needs;
  const Duration length = queue.empty() ? Duration() : queue.front().length;
  request.urgency = [this, length] { return watch_.urgency(length); };
  return request;
}

// An empty queue still has to build.
void PlatformCheck::start(Queue queue) {
  tasks_.start([this, queue = std::move(queue)]() mutable {
    do {
      check_somewhere(queue);
    } while (!queue.empty());
  });
}

// Takes at least the first shard off the queue. A runner's fault costs only the shards that were
// open on it.
void PlatformCheck::check_somewhere(Queue& queue) {
  const bool has_choice = (queue.empty() ? part_.runners : queue.front().suite->runners).size() > 1;
  const auto give_up = [&](std::string_view fault) {
    const std::scoped_lock lock(mutex_);
    if (queue.empty()) verdicts_.add_unfinished(nullptr, fault);
    for (std::size_t left = fitting_alike(queue); left > 0; --left, queue.pop_front()) {
      verdicts_.add_unfinished(queue.front().suite, fault);
    }
  };
  const auto tell_new_try = [&](std::string_view fault) {
    context_.progress.warn(fmt::format("{}: {}; starting again", name_, fault));
    const std::scoped_lock lock(mutex_);
    verdicts_.leave_out(
        {name_, "", fmt::format("no test, only an unfinished try that was made again: {}", fault)});
  };
  runner::LeaseRequest lease = lease_for(queue);
  lease.patience = kWaitForOwnRunner;
  for (int moves = 0;; ++moves) {
    try {
      Executor executor(context_, builds_, lease, {plan_.header.head, part_.platform},
                        base_setup(plan_, part_), has_choice && moves < kMaxMoves);
      return builds(executor) ? check_on(executor, queue) : queue.clear();
    } catch (const runner::RunnerFault& fault) {
      if (moves == kMaxMoves) return give_up(fault.what());
      tell_new_try(fault.what());
      lease.avoid.push_back(fault.runner());
    } catch (const runner::ArtifactLost& lost) {
      if (moves == kMaxMoves) return give_up(lost.what());
      tell_new_try(lost.what());
    } catch (const NoBuilderFinished& fault) {
      return give_up(fault.what());
    } catch (const runner::CannotTravel& refusal) {
      const std::scoped_lock lock(mutex_);
      verdicts_.add_refusal(refusal.what());
      return queue.clear();
    }
  }
}

bool PlatformCheck::builds(Executor& executor) {
  const std::optional<TestVerdict> build = judge_build(executor, plan_);
  if (!build) return true;
  std::unique_lock lock(mutex_);
  const TestVerdict described = verdicts_.add_build(*build);
  if (!blocks(*build)) return true;
  watch_.add_shards(-std::exchange(shards_left_, 0));
  lock.unlock();
  if (build->verdict == Verdict::kRegression) tell_early({described});
  return false;
}

// Tests asked for by name are looked for in one suite after another.
bool PlatformCheck::is_worth_spreading() {
  if (!plan_.named_tests.empty()) return false;
  return part_.platform.builds_apart() ||
         (part_.runners.size() > 1 &&
          record_.last_build_time().value_or(kCheapBuild) < kCheapBuild);
}

void PlatformCheck::check_on(Executor& executor, Queue& queue) {
  if (queue.size() > 1 && is_worth_spreading()) {
    for (Shard& shard : Queue(std::next(queue.begin()), queue.end())) {
      for (const auto& [test, time] : record_.durations_of(shard.suite->suite.name)) {
        shard.length += time;
      }
      start({std::move(shard)});
    }
    queue.resize(1);
  }
  // A shard stays on the queue until it is kept, since a runner's fault voids its comparison.
  SameTests same_tests(plan_, part_, record_, executor);
  std::deque<OpenShard> open;
  const auto keep_all = [&] {
    for (OpenShard& shard : open) keep(shard);
    queue.erase(queue.begin(), queue.begin() + std::ssize(open));
    open.clear();
  };
  // Named tests are sought in every suite first. A proof takes base's work tree, so it comes last.
  const bool in_stages = !plan_.named_tests.empty() || plan_.prove;
  for (std::size_t left = fitting_alike(queue); left > 0; --left) {
    const std::size_t queued = queue.size();
    if (wants_listing(queue[open.size()])) split(executor, same_tests, queue, open.size());
    left += queue.size() - queued;
    open.push_back({{plan_, queue[open.size()], executor, record_, budget_}, {}});
    same_tests.run_first(open.back().trial, open.back().found);
    if (in_stages) continue;
    open.back().trial.settle();
    keep_all();
  }
  std::vector<triage::Casebook*> casebooks;
  casebooks.reserve(open.size());
  for (OpenShard& shard : open) casebooks.push_back(&shard.trial.casebook());
  dismiss_tests_of_other_suites(casebooks, plan_.named_tests);
  for (OpenShard& shard : open) shard.trial.settle();
  for (auto& [trial, found] : open) {
    if (!plan_.prove) break;
    if (std::string why = trial.prove(); !why.empty()) {
      found.gaps.push_back({name_, trial.plan().suite.name, std::move(why)});
    }
    trial.settle();
  }
  keep_all();
}

// The device that lists the tests goes on with the longest part, and the others seek their own.
void PlatformCheck::split(Executor& executor, SameTests& same_tests, Queue& queue, std::size_t at) {
  const SuitePlan& suite = *queue[at].suite;
  const int weight = shards_in(queue[at]);
  const auto listed = std::make_shared<ListedSuite>(ListedSuite{{}, same_tests.look_up(suite)});
  const TestListing listing = executor.list(Side::kHead, suite.suite);
  if (listing.groups.empty()) {
    const std::scoped_lock lock(mutex_);
    return verdicts_.leave_out(
        {name_, suite.suite.name,
         fmt::format("its shards, since {}; it ran whole", first_line(listing.unsplittable))});
  }
  for (const auto& group : listing.groups) listed->on_head.insert(group.begin(), group.end());
  std::vector<policy::Part> parts =
      policy::split_tests(listing.groups, record_.durations_of(suite.suite.name),
                          static_cast<std::size_t>(suite.parts));
  if (parts.size() > 1) record_.note_split(suite.suite.name, parts.size());
  count_shards(static_cast<int>(parts.size()) + 1 - weight);
  {
    const std::scoped_lock lock(mutex_);
    verdicts_.of(suite).expect_parts(parts.size());
  }
  for (policy::Part& part : parts) {
    Shard shard{&suite, Shard::Kind::kPart, std::move(part.tests), listed, part.length};
    if (&part == &parts.front()) {
      queue[at] = std::move(shard);
    } else {
      start({std::move(shard)});
    }
  }
  Shard rest{&suite, Shard::Kind::kRest, {}, listed};
  if (part_.platform.builds_apart()) return start({std::move(rest)});
  queue.insert(queue.begin() + static_cast<std::ptrdiff_t>(at) + 1, std::move(rest));
}

void PlatformCheck::keep(OpenShard& open) {
  const Shard& shard = open.trial.shard();
  open.found.tests = open.trial.findings();
  open.found.gpus = open.trial.gpus();
  count_shards(-shards_in(shard));
  std::vector<TestVerdict> regressions;
  {
    const std::scoped_lock lock(mutex_);
    verdicts_.of(*shard.suite).add(shard, std::move(open.found));
    if (!has_told_) regressions = verdicts_.take_certain_regressions(*shard.suite);
  }
  tell_early(regressions);
}

// With no work left, the verdict itself is about to say so.
void PlatformCheck::tell_early(const std::vector<TestVerdict>& regressions) {
  const std::scoped_lock lock(mutex_);
  for (const TestVerdict& test : regressions) {
    if (has_told_ || !watch_.has_work_left()) return;
    has_told_ = record_.add_regression(test);
    if (has_told_) watch_.tell_regression(test);
  }
}

}  // namespace regraft::flow
