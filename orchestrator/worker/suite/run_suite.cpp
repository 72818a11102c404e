#include "worker/suite/run_suite.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "runner/suite_command.hpp"
#include "worker/suite/framework.hpp"

namespace regraft::worker {
namespace {

constexpr std::size_t kMaxLineBytes = std::size_t{128} << 10U;  // The end of a longer one is kept.
constexpr std::size_t kTailBytes = 4096;
constexpr std::size_t kTailLines = 40;
constexpr std::size_t kMaxListingBytes = std::size_t{256} << 20U;
constexpr Duration kListingTimeout = std::chrono::minutes(2);

std::unique_ptr<Framework> framework_for(const Assignment& work) {
  if (!work.suite.report) return make_command_framework(work);
  switch (work.suite.kind) {
    case config::SuiteKind::kGtest:
      return make_gtest_framework(work);
    case config::SuiteKind::kCtest:
      return make_ctest_framework(work);
    case config::SuiteKind::kPytest:
      return make_pytest_framework(work);
    default:
      return make_command_framework(work);
  }
}

// Whole lines, and the same ones however the output was split into reads.
std::string closing_lines(std::string_view tail) {
  if (tail.size() >= kTailBytes) {
    tail.remove_prefix(tail.size() - kTailBytes);
    if (const std::size_t end = tail.find('\n'); end < tail.size() - 1) tail.remove_prefix(end + 1);
  }
  const auto lines = split_lines(tail);
  return std::string(lines.size() > kTailLines
                         ? tail.substr(lines[lines.size() - kTailLines].data() - tail.data())
                         : tail);
}

class SuiteProcess {
 public:
  SuiteProcess(const config::Suite& suite, const std::vector<std::string>& tests,
               const WorkTree& tree, Shell& shell)
      : shell_(shell),
        root_(tree.root()),
        environment_(suite.env),
        work_{suite, tests, tree.fresh_scratch(), environment_},
        framework_(framework_for(work_)) {
    environment_.insert(shell.environment().begin(), shell.environment().end());
  }

  Batch run(Duration timeout, const TextSink& output) {
    const Ending ending =
        shell_.run(job_for(framework_->invoke(), timeout), [&](std::string_view text) {
          output(text);
          read_output(text);
        });
    if (!line_.empty()) framework_->read_line(line_);
    Observation seen{
        .exit = ending.exit, .timed_out = ending.timed_out, .output_tail = closing_lines(tail_)};
    framework_->observe(seen);
    // A program that died before its first test would not live to list them either.
    const bool had_begun = !seen.running.empty() || !seen.finished.empty();
    // `ctest --stop-on-failure` leaves a sound report that lacks the later tests.
    const bool may_have_stopped =
        !seen.exit.ok() && work_.tests.empty() && work_.suite.kind == config::SuiteKind::kCtest;
    if ((seen.ended_early() || may_have_stopped) && had_begun && !seen.planned &&
        work_.tests.size() != 1) {
      seen.planned = list_tests();
    }
    return reconcile(std::move(seen), work_.suite, work_.tests);
  }

 private:
  [[nodiscard]] Job job_for(Invocation invocation, Duration timeout) const {
    invocation.variables.insert(work_.suite.env.begin(), work_.suite.env.end());
    return {std::move(invocation.script),
            {root_, work_.scratch},
            std::move(invocation.variables),
            timeout};
  }

  void read_output(std::string_view text) {
    append_to_tail(tail_, text, kTailBytes);
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
      line_ += text.substr(0, end);
      if (line_.ends_with('\r')) line_.pop_back();
      framework_->read_line(line_);
      line_.clear();
      text.remove_prefix(end + 1);
    }
    append_to_tail(line_, text, kMaxLineBytes);
  }

  std::optional<std::vector<std::string>> list_tests() {
    auto invocation = framework_->invoke_listing();
    if (!invocation) return std::nullopt;
    std::string text;
    const Duration timeout =
        std::clamp<Duration>(work_.suite.timeout, std::chrono::seconds(10), kListingTimeout);
    const Ending ending =
        shell_.run(job_for(std::move(*invocation), timeout), [&](std::string_view piece) {
          if (text.size() < kMaxListingBytes) text += piece;
        });
    std::vector<std::string> tests = framework_->read_listing(text);
    if (!ending.ok() || tests.empty() || text.size() >= kMaxListingBytes) return std::nullopt;
    return tests;
  }

  Shell& shell_;
  Path root_;
  Environment environment_;
  Assignment work_;
  std::unique_ptr<Framework> framework_;
  std::string line_;
  std::string tail_;
};

template <class T>
void move_to_end(std::vector<T>& from, std::vector<T>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

// Head and base lie in different folders, which must not make one failure read as two.
void make_paths_relative(std::string& text, const Path& root) {
  if (text.empty()) return;
  text = replace_all(replace_all(text, root.native() + "/", ""), root.native(), ".");
  text = replace_all(text, root.parent_path().native(), "..");
}

// CTest selects by a pattern of limited size, so many tests take several processes.
Batch run_in_parts(const runner::RunRequest& request, const WorkTree& tree, Shell& shell,
                   const TextSink& output) {
  const std::vector<std::string>& tests = request.tests;
  const Stopwatch watch;
  Batch all;
  auto next = tests.begin();
  while (next != tests.end() && all.problem.empty() && !all.timed_out) {
    const auto count = ctest_capacity(tests, static_cast<std::size_t>(next - tests.begin()));
    const std::vector<std::string> some(next, next + static_cast<std::ptrdiff_t>(count));
    next += std::ssize(some);
    Batch part = SuiteProcess(request.suite, some, tree, shell)
                     .run(request.suite.timeout - watch.elapsed(), output);
    move_to_end(part.results, all.results);
    move_to_end(part.not_run, all.not_run);
    move_to_end(part.absent, all.absent);
    all.problem = std::move(part.problem);
    all.problem_kind = part.problem_kind;
    all.timed_out = part.timed_out;
    if (!part.exit.ok()) all.exit = part.exit;
  }
  all.not_run.insert(all.not_run.end(), next, tests.end());
  return all;
}

// `first && second`, or a script under `set -e`, stops at a program that has a failing test.
bool may_chain_programs(const config::Suite& suite) {
  return suite.kind == config::SuiteKind::kGtest && !suite.env.contains("GTEST_FILTER") &&
         (!runner::takes_gtest_flags(suite.run) || contains(suite.run, ".sh"));
}

// Runs the command again without the tests seen so far, until that shows no more of them.
void reach_later_programs(Batch& all, config::Suite suite, const WorkTree& tree, Shell& shell,
                          const TextSink& output) {
  const std::vector<std::string> whole;
  for (bool go_on = !all.exit.ok(); go_on && all.problem.empty() && all.not_run.empty();) {
    std::vector<std::string> seen;
    std::vector<std::string> failed;
    for (const TestResult& result : all.results) {
      seen.push_back(result.id);
      if (result.outcome == Outcome::kFailed) failed.push_back(result.id);
    }
    std::string filter = runner::gtest_filter(seen);
    if (filter.size() > kMaxVariableBytes) filter = runner::gtest_filter(failed);
    if (failed.empty() || filter.size() > kMaxVariableBytes) return;
    suite.env["GTEST_FILTER"] = "-" + filter;
    Batch part = SuiteProcess(suite, whole, tree, shell).run(suite.timeout, output);
    std::ranges::sort(seen);
    std::erase_if(part.results, [&](const TestResult& result) {
      return std::ranges::binary_search(seen, result.id);
    });
    go_on = !part.exit.ok() && !part.results.empty();
    move_to_end(part.results, all.results);
    move_to_end(part.not_run, all.not_run);
    all.problem = std::move(part.problem);
  }
}

}  // namespace

Batch run_suite(const runner::RunRequest& request, const WorkTree& tree, Shell& shell,
                const TextSink& output) {
  const Stopwatch watch;
  const bool in_parts = request.suite.kind == config::SuiteKind::kCtest && !request.tests.empty();
  Batch batch = in_parts ? run_in_parts(request, tree, shell, output)
                         : SuiteProcess(request.suite, request.tests, tree, shell)
                               .run(request.suite.timeout, output);
  if (request.tests.empty() && may_chain_programs(request.suite) &&
      !shell.environment().contains("GTEST_FILTER")) {
    reach_later_programs(batch, request.suite, tree, shell, output);
  }
  batch.duration = watch.elapsed();
  make_paths_relative(batch.problem, tree.root());
  for (TestResult& result : batch.results) make_paths_relative(result.message, tree.root());
  if (!request.suite.report && !batch.results.empty())
    batch.results.front().duration = batch.duration;
  return batch;
}

}  // namespace regraft::worker
