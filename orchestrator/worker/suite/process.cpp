#include "worker/suite/process.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "triage/test_ids.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

constexpr std::size_t kMaxLineBytes = std::size_t{128} << 10U;  // The end of a longer one is kept.
constexpr std::size_t kTailBytes = 4096;
constexpr std::size_t kTailLines = 40;
constexpr std::size_t kMaxListingBytes = std::size_t{256} << 20U;
constexpr Duration kGatheringTimeout = std::chrono::minutes(30);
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
    case config::SuiteKind::kBazel:
      return make_bazel_framework(work);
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

// Head and base lie in different folders, and a test must have one id in both.
class CheckoutInIds {
 public:
  explicit CheckoutInIds(const Path& root)
      : root_(root), parent_(root.parent_path().native() + "/") {}

  [[nodiscard]] std::vector<std::string> written_out(std::vector<std::string> ids) const {
    for (std::string& id : ids) {
      if (contains(id, kName)) id = replace_all(replace_all(id, above_, parent_), kName, root_);
    }
    return ids;
  }

  void take_out(Observation& seen) const {
    for (std::vector<TestResult>* results :
         {&seen.finished, &seen.running, seen.reported ? &*seen.reported : nullptr}) {
      if (results == nullptr) continue;
      for (TestResult& result : *results) take_out(result.id);
    }
    if (!seen.planned) return;
    for (std::string& id : *seen.planned) take_out(id);
  }

  void take_out(std::string& id) const {
    if (contains(id, parent_)) id = replace_all(replace_all(id, root_, kName), parent_, above_);
  }

 private:
  static constexpr std::string_view kName = triage::kCheckoutInId;

  std::string root_;
  std::string parent_;
  std::string above_ = std::string(kName) + "/../";
};

class SuiteProcess {
 public:
  SuiteProcess(const config::Suite& suite, const std::vector<std::string>& tests,
               SuiteProgress& progress, const TreeFolder& tree, Shell& shell)
      : shell_(shell),
        root_(tree.root()),
        asked_(tests),
        tests_(CheckoutInIds(root_).written_out(tests)),
        environment_(suite.env),
        work_{suite, tests_, root_, tree.fresh_scratch(), progress, environment_},
        framework_(framework_for(work_)) {
    environment_.insert(shell.environment().begin(), shell.environment().end());
  }

  ProcessResult run(Duration timeout, const TextSink& output) {
    const Ending ending =
        shell_.run(job_for(framework_->invoke(), timeout), [&](std::string_view text) {
          output(text);
          read_output(text);
        });
    if (!line_.empty()) framework_->read_line(line_);
    Observation seen{
        .exit = ending.exit, .timed_out = ending.timed_out, .output_tail = closing_lines(tail_)};
    if (auto gathering = framework_->invoke_gathering()) {
      // What it fails to bring is then found missing.
      std::ignore = shell_.run(job_for(std::move(*gathering), kGatheringTimeout), output);
    }
    framework_->observe(seen);
    // A program that died before its first test would not live to list them either.
    const bool had_begun = !seen.running.empty() || !seen.finished.empty();
    // `ctest --stop-on-failure` leaves a sound report that lacks the later tests.
    const bool may_have_stopped =
        !seen.exit.ok() && work_.tests.empty() && work_.suite.kind == config::SuiteKind::kCtest;
    if ((seen.ended_early() || may_have_stopped) && had_begun && !seen.planned &&
        work_.tests.size() != 1) {
      const Roster roster =
          list(std::clamp<Duration>(work_.suite.timeout, std::chrono::seconds(10), kListingTimeout),
               [](std::string_view) {});
      if (!roster.tests.empty()) seen.planned.emplace();
      for (const results::ListedTest& test : roster.tests) seen.planned->push_back(test.id);
    }
    seen.keeps_unasked = keeps_unasked(work_.suite, work_.progress);
    CheckoutInIds(root_).take_out(seen);
    ProcessResult done{reconcile(std::move(seen), work_.suite, asked_)};
    for (const TestResult& result : done.batch.results) {
      if (result.outcome == Outcome::kPassed) continue;
      std::string command = framework_->command_for(result);
      if (!command.empty()) done.commands[{result.place, result.id}] = std::move(command);
    }
    done.can_go_on =
        !ending.ok() && done.batch.problem.empty() && framework_->pass_over(done.batch);
    if (framework_->drop_filter(done.batch)) {
      done.batch = {.results = std::move(done.batch.results)};
      done.starts_over = true;
    }
    return done;
  }

  // What a listing printed is shown only if it failed.
  Roster list(Duration timeout, const TextSink& output) {
    std::string text;
    try {
      for (const Path& file : children_of(work_.scratch)) remove_tree(file);
      const std::unique_ptr<Framework> lister = framework_for(work_);
      const std::string_view sign = lister->sign_of_running();
      const Ending ending =
          shell_.run(job_for(lister->invoke_listing(), timeout), [&](std::string_view piece) {
            const std::size_t from = text.size() - std::min(text.size(), sign.size());
            text += piece;
            if (text.size() > kMaxListingBytes) throw input_error("its listing is too long");
            if (!sign.empty() && text.find(sign, from) != std::string::npos)
              throw input_error("its `run` starts the tests when asked to list them");
          });
      if (ending.timed_out) throw input_error("listing its tests timed out");
      if (!ending.ok())
        throw input_error("listing its tests ended with {}", ending.exit.describe());
      Roster roster = lister->read_listing(text);
      const CheckoutInIds checkout(root_);
      for (results::ListedTest& test : roster.tests) checkout.take_out(test.id);
      return roster;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kInput) throw;
      output(closing_lines(text));
      return {.obstacle = error.what()};
    }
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

  Shell& shell_;
  Path root_;
  const std::vector<std::string>& asked_;
  std::vector<std::string> tests_;  // As the framework knows them.
  Environment environment_;
  Assignment work_;
  std::unique_ptr<Framework> framework_;
  std::string line_;
  std::string tail_;
};

}  // namespace

ProcessResult run_process(const config::Suite& suite, const std::vector<std::string>& tests,
                          Duration timeout, SuiteProgress& progress, const TreeFolder& tree,
                          Shell& shell, const TextSink& output) {
  return SuiteProcess(suite, tests, progress, tree, shell).run(timeout, output);
}

Roster list_process(const config::Suite& suite, const std::vector<std::string>& tests,
                    const TreeFolder& tree, Shell& shell, const TextSink& output) {
  SuiteProgress progress;
  return SuiteProcess(suite, tests, progress, tree, shell).list(suite.timeout, output);
}

}  // namespace regraft::worker
