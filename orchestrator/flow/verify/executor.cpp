#include "flow/verify/executor.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "flow/verify/live_log.hpp"
#include "triage/build_rule.hpp"
#include "triage/excerpt.hpp"

namespace regraft::flow {

Executor::Executor(store::Database& database, Progress& progress, Cancel cancel,
                   runner::SessionPtr session, store::PlatformWriter& writer,
                   const triage::Wording& wording, SideSetup head, SideSetup base, bool can_move)
    : database_(database),
      progress_(progress),
      cancel_(std::move(cancel)),
      session_(std::move(session)),
      writer_(writer),
      wording_(wording),
      head_(std::move(head)),
      base_(std::move(base)),
      platform_(head_.platform.name),
      can_move_(can_move) {
  const std::vector<Device>& devices = session_->devices();
  writer.set_device(session_->runner(), devices.empty() ? Device{} : devices.front());
}

store::Batch Executor::begin(store::BatchKind kind, Side side, const Source& source,
                             const std::string& suite) {
  cancel_.check();
  return writer_.begin_batch({kind, side, source.commit, suite, !source.overlay.empty()});
}

std::vector<triage::NotableLine> Executor::logged(
    const store::Batch& batch, const std::function<void(const runner::OutputSink&)>& work) {
  LiveLog log(database_, batch.id);
  triage::LogScanner scanner(wording_);
  const Stopwatch clock;
  try {
    work([&](std::string_view bytes) {
      log.append(bytes);
      scanner.feed(bytes);
    });
  } catch (const Error& error) {
    log.close();
    writer_.end_batch(batch, clock.elapsed(), error.what());
    throw;
  }
  log.close();
  return scanner.finish();
}

void Executor::record(const store::Batch& batch, const std::vector<triage::Attempt>& attempts,
                      Duration duration, std::string_view ending) {
  std::vector<TestResult> results;
  std::vector<std::string> signatures;
  const triage::Attempt* fault = nullptr;
  for (const triage::Attempt& attempt : attempts) {
    results.push_back(attempt.result);
    if (triage::went_wrong(attempt.result.outcome))
      signatures.push_back(attempt.diagnosis.signature);
    if (attempt.result.outcome == Outcome::kInfrastructure) fault = &attempt;
  }
  store::Transaction transaction(database_);
  writer_.add_attempts(batch, results, signatures);
  writer_.end_batch(batch, duration, ending);
  transaction.commit();

  if (fault == nullptr) return;
  if (!std::exchange(fault_reported_, true)) session_->report_fault(fault->diagnosis.signature);
  if (can_move_) throw runner::RunnerFault(session_->runner(), fault->diagnosis.signature);
}

const std::optional<triage::Attempt>& Executor::build(Side side, const Source& source) {
  Tree& held = tree(side);
  if (held.holds(source)) return held.failure;
  const runner::BuildRequest request{side, source, setup_of(side, source).platform,
                                     (side == Side::kHead ? base_ : head_).commit, held.forgotten};
  held = {};
  progress_.step(
      fmt::format("{}: building {} on {}", platform_, short_id(source.commit), session_->runner()));
  const store::Batch batch = begin(store::BatchKind::kBuild, side, source, "");
  BuildResult built;
  logged(batch, [&](const runner::OutputSink& sink) { built = session_->build(request, sink); });
  std::vector<triage::Attempt> attempts;
  if (!built.ok()) {
    held.failure = triage::diagnosed({std::string(kBuildTest), Outcome::kFailed, built.duration,
                                      built.problem + "\n" + triage::error_excerpt(built.log)},
                                     wording_);
    attempts.push_back(*held.failure);
  }
  record(batch, attempts, built.duration,
         !built.ok()    ? built.problem
         : built.reused ? "reused"
                        : "built");
  held.source = source;
  return held.failure;
}

const std::optional<triage::Attempt>& Executor::build_with_retries(Side side,
                                                                   const Source& source) {
  if (tree(side).holds(source)) return tree(side).failure;
  for (triage::Builds tried;; forget(side)) {
    tried.add(build(side, source));
    if (!triage::is_worth_building_again(tried)) return tree(side).failure;
  }
}

void Executor::forget(Side side) { tree(side) = {.source = {}, .failure = {}, .forgotten = true}; }

triage::Interpretation Executor::run_once(Side side, const config::Suite& suite,
                                          const std::vector<std::string>& tests,
                                          std::vector<std::string>& absent) {
  const Source& source = tree(side).source.value();
  progress_.step(
      fmt::format("{}: running {} on {} {}", platform_,
                  tests.empty() ? suite.name : count_of(tests.size(), "test") + " of " + suite.name,
                  name_of(side), short_id(source.commit)));
  const store::Batch batch =
      begin(tests.empty() ? store::BatchKind::kWhole : store::BatchKind::kByIds, side, source,
            suite.name);
  const auto& own_suites = setup_of(side, source).suites;
  const auto own = own_suites.find(suite.name);
  const config::Suite& commands = own == own_suites.end() ? suite : own->second;
  const Stopwatch clock;
  Batch ran;
  const std::vector<triage::NotableLine> notable = logged(
      batch,
      [&](const runner::OutputSink& sink) { ran = session_->run(side, commands, tests, sink); });
  running_time_ += clock.elapsed();

  ids_[suite.name].match(ran, tests);
  if (side == Side::kHead) commands_[suite.name].merge(ran.commands);
  if (tests.empty() && ran.results.empty() && ran.problem.empty())
    ran.problem = "the suite ran no test";
  absent.insert(absent.end(), ran.absent.begin(), ran.absent.end());
  const std::string ending = ran.timed_out ? "timed out" : ran.exit.describe();
  const Duration duration = ran.duration;
  triage::Interpretation seen =
      triage::interpret(std::move(ran), notable, wording_, suite.kind != config::SuiteKind::kCtest);
  if (seen.problem) seen.attempts.push_back(*seen.problem);
  record(batch, seen.attempts, duration, ending);
  if (seen.problem) seen.attempts.pop_back();
  return seen;
}

std::string Executor::command_for(const std::string& suite, const std::string& test) const {
  const auto commands = commands_.find(suite);
  if (commands == commands_.end() || !commands->second.contains(test)) return {};
  return commands->second.at(test);
}

triage::Execution Executor::run(Side side, const config::Suite& suite,
                                std::vector<std::string> tests) {
  constexpr int kMaxProcesses = 200;
  constexpr int kMaxTimeouts = 5;  // Together they may take this many of the suite's `timeout`.
  const Duration deadline = running_time_ + kMaxTimeouts * suite.timeout;
  triage::Execution all;
  for (int processes = 1;; ++processes) {
    triage::Interpretation seen = run_once(side, suite, tests, all.absent);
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
