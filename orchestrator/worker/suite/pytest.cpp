// Suites of kind `pytest`, through the plug-in in worker/plugins/.
#include <algorithm>
#include <set>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "results/fields.hpp"
#include "runner/suite_command.hpp"
#include "worker/suite/framework.hpp"

namespace regraft::worker {
namespace {

constexpr int kNoTestsCollected = 5;
constexpr std::size_t kMaxTraceBytes = 2000;

class PytestFramework : public Framework {
 public:
  explicit PytestFramework(const Assignment& work) : work_(work) {}

  Invocation invoke() override {
    for (const EmbeddedFile& file : embedded_plugins())
      write_file(work_.scratch / file.name, file.content);
    write_file(work_.scratch / "tests.txt", join(work_.tests, "\n"));
    // A command that sets PYTHONPATH itself must still find the plug-in.
    config::Suite suite = work_.suite;
    suite.run = replace_all(suite.run, "PYTHONPATH=", "PYTHONPATH=$REGRAFT_PYTEST_FOLDER:");
    return {runner::suite_command(suite, {}),
            {{"REGRAFT_PYTEST_FOLDER", work_.scratch},
             {"PYTHONPATH", extended("PYTHONPATH", ':', work_.scratch)},
             {"PYTEST_PLUGINS", extended("PYTEST_PLUGINS", ',', "regraft_pytest")}}};
  }

  // The rest of the output is about the whole batch, and would make one crash read as many.
  void read_line(std::string_view line) override {
    if (const std::size_t at = line.find("Fatal Python error"); at != std::string_view::npos) {
      fatal_error_ = std::string(line.substr(at)) + "\n";
    } else if (!fatal_error_.empty() && fatal_error_.size() < kMaxTraceBytes) {
      fatal_error_ += std::string(line) + "\n";
    }
  }

  void observe(Observation& seen) override {
    seen.report_problem = "pytest did not finish";
    std::string events;
    try {
      events = read_job_file(work_.scratch / "events").value_or("");
    } catch (const Error& error) {
      seen.report_problem = error.what();
    }
    const auto fields = split(events, '\0');
    // The last field is what follows the last NUL, so an event that was cut short is left out.
    for (std::size_t at = 0; at + 4 < fields.size(); at += 4) {
      read_event(fields[at],
                 {results::make_id("", fields[at + 1]), Outcome::kPassed,
                  results::parse_seconds(fields[at + 2]), results::clean_message(fields[at + 3])},
                 seen);
    }
    for (const std::string& test : running_)
      seen.running.push_back({.id = test, .message = fatal_error_});
    if (events.empty()) seen.report_problem = "pytest did not start";
    // pytest.exit() and a KeyboardInterrupt finish the session with tests still to run.
    const bool ran_all =
        std::ranges::all_of(planned_, [&](const auto& test) { return started_.contains(test); });
    if (!events.empty() && unfinished_sessions_ == 0 && running_.empty() && ran_all) {
      seen.reported = std::exchange(seen.finished, {});
      seen.report_problem.clear();
      if (seen.exit.signal == 0 && seen.exit.code == kNoTestsCollected &&
          work_.suite.skip_exit_code != kNoTestsCollected) {
        seen.exit = {};
      }
    } else if (!planned_.empty()) {
      seen.planned = std::move(planned_);
    }
  }

 private:
  [[nodiscard]] std::string extended(const std::string& name, char separator,
                                     const std::string& entry) const {
    const auto found = work_.environment.find(name);
    return found == work_.environment.end() || found->second.empty()
               ? entry
               : found->second + separator + entry;
  }

  void read_event(std::string_view kind, TestResult test, Observation& seen) {
    if (kind == "begun" || kind == "finished") {
      unfinished_sessions_ += kind == "begun" ? 1 : -1;
    } else if (kind == "planned") {
      planned_.push_back(std::move(test.id));
    } else if (kind == "started") {
      started_.insert(test.id);
      running_.insert(std::move(test.id));
    } else {
      running_.erase(test.id);
      if (kind != "passed") test.outcome = kind == "skipped" ? Outcome::kSkipped : Outcome::kFailed;
      seen.finished.push_back(std::move(test));
    }
  }

  const Assignment& work_;
  std::vector<std::string> planned_;
  std::set<std::string> started_;
  std::set<std::string> running_;
  std::string fatal_error_;
  int unfinished_sessions_ = 0;
};

}  // namespace

std::unique_ptr<Framework> make_pytest_framework(const Assignment& work) {
  return std::make_unique<PytestFramework>(work);
}

}  // namespace regraft::worker
