#include "flow/verify/executor.hpp"

#include <algorithm>
#include <utility>

#include "triage/build_rule.hpp"

namespace regraft::flow {

Executor::Executor(const PlatformContext& context, SharedBuilds& builds, runner::LeaseRequest lease,
                   SideSetup head, SideSetup base, bool can_move)
    : context_(context),
      builds_(builds),
      lease_(std::move(lease)),
      head_(std::move(head)),
      base_(std::move(base)),
      can_move_(can_move) {}

RecordedSession& Executor::device() {
  if (device_) return *device_;
  device_.emplace(context_, lease_, can_move_);
  ++leases_;
  lease_.back_to = device_->session().runner();
  return *device_;
}

void Executor::release_device() {
  device_.reset();
  for (Tree& held : trees_) held.is_on_device = false;
}

runner::BuildRequest Executor::request_for(Side side, const Source& source) const {
  return {side, source, setup_of(side, source).platform,
          (side == Side::kHead ? base_ : head_).commit};
}

const std::optional<triage::Attempt>& Executor::build(Side side, const Source& source) {
  Tree& held = tree(side);
  if (held.holds(source)) return held.built.outcome.failure;
  const Tree before = std::exchange(held, {});
  runner::BuildRequest request = request_for(side, source);
  if (lease_.platform.builds_apart()) {
    held.built = builds_.get(std::move(request), before.is_of(source) ? before.built.number : 0,
                             [this] { release_device(); });
  } else {
    request.afresh = before.forgotten;
    held.built.outcome = device().build(request);
    held.is_on_device = true;
  }
  held.source = source;
  return held.built.outcome.failure;
}

const std::optional<triage::Attempt>& Executor::build_with_retries(Side side,
                                                                   const Source& source) {
  if (tree(side).holds(source)) return tree(side).built.outcome.failure;
  for (triage::Builds tried;; forget(side)) {
    const std::optional<triage::Attempt>& failure = build(side, source);
    tried.add(failure);
    if (!triage::is_worth_building_again(tried)) return failure;
  }
}

void Executor::forget(Side side) { tree(side).forgotten = true; }

void Executor::on_device(Side side, const config::Suite& suite,
                         const std::function<void(const Source&, const config::Suite&)>& use) {
  Tree& held = tree(side);
  const Source& source = held.source.value();
  const auto& own_suites = setup_of(side, source).suites;
  const auto own = own_suites.find(suite.name);
  try {
    if (!held.is_on_device) device().take(request_for(side, source), held.built.outcome.artifact);
    held.is_on_device = true;
    use(source, own == own_suites.end() ? suite : own->second);
  } catch (const runner::ArtifactLost& lost) {
    builds_.forget(lost.id());
    throw;
  }
}

TestListing Executor::list(Side side, const config::Suite& suite) {
  TestListing listing;
  on_device(side, suite, [&](const Source& source, const config::Suite& commands) {
    listing = device().list(side, source, commands);
  });
  std::vector<std::string> ids;
  for (const auto& group : listing.groups) ids.insert(ids.end(), group.begin(), group.end());
  ids = match_tests(suite.name, std::move(ids));
  auto matched = ids.begin();
  for (auto& group : listing.groups) {
    for (std::string& id : group) id = std::move(*matched++);
  }
  return listing;
}

std::string Executor::command_for(const std::string& suite, const std::string& test) const {
  const auto commands = commands_.find(suite);
  if (commands == commands_.end() || !commands->second.contains(test)) return {};
  return commands->second.at(test);
}

triage::Execution Executor::run(Side side, const config::Suite& suite,
                                std::vector<std::string> tests) {
  return execute(side, suite, std::move(tests), false);
}

triage::Execution Executor::run_part(Side side, const config::Suite& suite,
                                     std::vector<std::string> tests) {
  return execute(side, suite, std::move(tests), true);
}

triage::Execution Executor::execute(Side side, const config::Suite& suite,
                                    std::vector<std::string> tests, bool is_part) {
  constexpr int kMaxProcesses = 200;
  constexpr int kMaxTimeouts = 5;  // Together they may take this many of the suite's `timeout`.
  const Duration deadline = running_time_ + kMaxTimeouts * suite.timeout;
  triage::Execution all;
  for (int processes = 1;; ++processes) {
    triage::Interpretation seen;
    on_device(side, suite, [&](const Source& source, const config::Suite& commands) {
      const Stopwatch clock;
      seen = device().run({side, source, commands, tests, is_part}, [&](Batch& ran) {
        running_time_ += clock.elapsed();
        ids_[suite.name].match(ran, is_part ? std::vector<std::string>() : tests);
        if (side == Side::kHead) commands_[suite.name].merge(ran.commands);
        all.absent.insert(all.absent.end(), ran.absent.begin(), ran.absent.end());
      });
    });
    const bool advanced = !seen.attempts.empty();
    if (advanced) seen.attempts.back().ended_process = !seen.again.empty();
    std::ranges::move(seen.attempts, std::back_inserter(all.attempts));
    if (!all.problem) all.problem = std::move(seen.problem);
    tests = std::move(seen.again);
    if (tests.empty() || !advanced || processes == kMaxProcesses || running_time_ > deadline) break;
  }
  all.lost = std::move(tests);
  return all;
}

}  // namespace regraft::flow
