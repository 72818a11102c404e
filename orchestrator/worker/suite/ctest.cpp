// Suites of kind `ctest`. Its console output tells what the report does not: how a test died, the
// failures that `--repeat until-pass` erased, and what was running when CTest itself was stopped.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "results/fields.hpp"
#include "runner/suite_command.hpp"
#include "worker/suite/chain.hpp"
#include "worker/suite/framework.hpp"

namespace regraft::worker {
namespace {

struct Numbered {
  std::int64_t number = 0;
  std::string_view rest;
};

// Reads "`word` 12: rest" and "`word` #12: rest", after a count such as "3/20".
std::optional<Numbered> numbered_line(std::string_view line, std::string_view word) {
  line.remove_prefix(std::min(line.find_first_not_of(" 0123456789/"), line.size()));
  const std::size_t colon = line.find(": ");
  if (!line.starts_with(word) || colon == std::string_view::npos) return std::nullopt;
  std::string_view digits = trim(line.substr(word.size(), colon - word.size()));
  if (digits.starts_with('#')) digits.remove_prefix(1);
  const auto number = parse_integer(digits);
  if (!number) return std::nullopt;
  return Numbered{*number, line.substr(colon + 2)};
}

// From " .....***Exception: SegFault  0.01 sec".
TestResult read_ctest_status(const std::string& id, std::string_view status) {
  status = status.substr(0, status.rfind(" sec"));
  const std::size_t time = status.find_last_not_of("0123456789.") + 1;
  const Duration duration = results::parse_seconds(status.substr(time));
  status = trim(status.substr(0, time));
  status.remove_prefix(std::min(status.find_first_not_of(" .*"), status.size()));
  if (status == "Passed") return {id, Outcome::kPassed, duration};
  const bool skipped = status.starts_with("Skipped") || contains(status, "(Disabled)");
  return {id, skipped ? Outcome::kSkipped : Outcome::kFailed, duration, std::string(status)};
}

class CtestFramework : public Framework {
 public:
  explicit CtestFramework(const Assignment& work) : work_(work) {}

  // A sanitizer's finding may be in the output of a test that passes.
  Invocation invoke() override {
    return with_selection([&](std::size_t step) {
      steps_ = step + 1;
      return std::vector<std::string>{"--output-junit", report(step), "--verbose"};
    });
  }

  void read_line(std::string_view line) override {
    found_none_ = found_none_ || line.starts_with("No tests were found");
    if (const auto start = numbered_line(line, "Start ")) {
      running_.try_emplace(start->number, start->rest);
    } else if (const auto end = numbered_line(line, "Test ")) {
      const auto test = running_.find(end->number);
      if (test == running_.end() || !end->rest.starts_with(test->second)) return;
      finished_.push_back(read_ctest_status(test->second, end->rest.substr(test->second.size())));
      running_.erase(test);
    }
  }

  void observe(Observation& seen) override {
    if (found_none_ && finished_.empty() && running_.empty() && !seen.timed_out) {
      seen.reported.emplace();
      return;
    }
    for (std::size_t step = 0; step < steps_; ++step) {
      // CTest writes no report where it finds no test.
      if (found_none_ && seen.exit.ok() && !std::filesystem::exists(report(step))) continue;
      read_report_file(report(step), std::to_string(step), "", work_.progress.places, seen);
    }
    if (seen.reported) {
      add_causes(*seen.reported);
      if (seen.report_problem.empty()) running_.clear();
    }
    seen.finished = std::move(finished_);
    for (const auto& [number, test] : running_) seen.running.push_back({.id = test});
  }

  Invocation invoke_listing() override {
    return with_selection([&](std::size_t step) {
      steps_ = step + 1;
      return std::vector<std::string>{"--show-only=json-v1"};
    });
  }

  // Each start of CTest prints an object, known by its indentation, and no line break after it.
  Roster read_listing(std::string_view output) override {
    Roster roster;
    std::size_t lists = 0;
    constexpr std::string_view kOpening = "{\n  \"";
    for (std::size_t at = output.find(kOpening); at != std::string_view::npos;
         at = output.find(kOpening, at + 1)) {
      const std::size_t end = std::min(output.find("\n}", at), output.size());
      const std::string_view json = output.substr(at, end + 2 - at);
      if (!contains(json, "\"ctestInfo\"")) continue;
      std::ranges::move(results::read_ctest_listing(json), std::back_inserter(roster.tests));
      ++lists;
    }
    if (lists < steps_) throw input_error("its `run` does not show what CTest lists");
    return roster;
  }

  [[nodiscard]] std::string_view sign_of_running() const override { return "\n    Start "; }

 private:
  [[nodiscard]] Path report(std::size_t step) const {
    return work_.scratch / fmt::format("report-{}.xml", step);
  }

  [[nodiscard]] Invocation with_selection(const runner::ArgumentsOf& arguments_of) const {
    config::Suite suite = work_.suite;
    suite.run = runner::with_ctest_arguments(suite.run, [&](std::size_t step) {
      std::vector<std::string> arguments = arguments_of(step);
      if (!work_.tests.empty()) {
        arguments.insert(arguments.end(),
                         {"--no-tests=ignore", "-R", runner::ctest_pattern(work_.tests)});
      }
      return arguments;
    });
    suite.run = going_on_after_failures(suite.run, work_.scratch);
    return {runner::suite_command(suite, {})};
  }

  // The report does not tell a time-out or a crash from any other failure.
  void add_causes(std::vector<TestResult>& reported) const {
    std::map<std::string_view, std::vector<std::string_view>> causes;
    for (const TestResult& result : finished_) {
      if (result.outcome == Outcome::kFailed) causes[result.id].push_back(result.message);
    }
    // From the end: a report has only the last of a test's repeats, but each of its namesakes.
    for (auto at = reported.rbegin(); at != reported.rend(); ++at) {
      TestResult& result = *at;
      std::vector<std::string_view>& left = causes[result.id];
      if (result.outcome != Outcome::kFailed || left.empty()) continue;
      const std::string_view cause = left.back();
      left.pop_back();
      if (cause != "Failed" || result.message.empty()) {
        result.message = results::clean_message(trim(std::string(cause) + "\n" + result.message));
      }
    }
  }

  const Assignment& work_;
  std::size_t steps_ = 0;  // That start CTest.
  std::map<std::int64_t, std::string> running_;
  std::vector<TestResult> finished_;
  bool found_none_ = false;
};

}  // namespace

std::unique_ptr<Framework> make_ctest_framework(const Assignment& work) {
  return std::make_unique<CtestFramework>(work);
}

}  // namespace regraft::worker
