// Suites of kind `command`: ids in through one file, JUnit XML out through another.
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "results/fields.hpp"
#include "runner/suite_command.hpp"
#include "triage/excerpt.hpp"
#include "worker/suite/chain.hpp"
#include "worker/suite/framework.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

class CommandFramework : public Framework {
 public:
  explicit CommandFramework(const Assignment& work) : work_(work) {}

  Invocation invoke() override {
    std::string lines;
    for (const std::string& test : work_.tests) lines += test + "\n";
    const Path tests = work_.scratch / "tests.txt";
    write_file(tests, lines);
    config::Suite suite = work_.suite;
    if (suite.report) suite.run = going_on_after_failures(suite.run, work_.scratch);
    return {runner::suite_command(suite, {}),
            {{"REGRAFT_TESTS", tests}, {"REGRAFT_REPORT", report()}}};
  }

  void read_line(std::string_view line) override {
    if (!work_.suite.report) errors_.read_line(line);
  }

  // Without a report, a failure's message is the end of the output. Two failures may end alike.
  void observe(Observation& seen) override {
    if (work_.suite.report) {
      read_report_file(report(), "", "", work_.progress.places, seen);
      for (const Path& file : children_of(work_.scratch)) {
        if (file.extension() == ".step" && seen.reported) add_replaced(file, *seen.reported);
      }
      return;
    }
    std::string earlier;
    for (const std::string& line : errors_.lines()) {
      if (!contains(seen.output_tail, line)) earlier += line + "\n";
    }
    seen.output_tail.insert(0, earlier);
  }

  // Only its standard output holds ids.
  Invocation invoke_listing() override {
    if (!work_.suite.report) throw input_error("it has no report, and so is one test");
    if (work_.suite.list.empty()) throw input_error("it has no `list` command");
    Invocation invocation = invoke();
    invocation.script =
        fmt::format("exec >{}; {}", shell_quote(listing().native()), work_.suite.list);
    return invocation;
  }

  Roster read_listing(std::string_view /*output*/) override {
    Roster roster;
    const std::string text = read_job_file(listing()).value_or("");
    for (const std::string_view line : split_lines(text)) {
      if (!trim(line).empty()) roster.tests.push_back({results::make_id("", line)});
    }
    return roster;
  }

 private:
  [[nodiscard]] Path listing() const { return work_.scratch / "listing.txt"; }
  [[nodiscard]] Path report() const { return work_.scratch / "report.xml"; }

  // Adds what a step had reported and a later one did not keep. An unfinished report adds nothing.
  void add_replaced(const Path& file, std::vector<TestResult>& reported) const {
    Observation step;
    read_report_file(file, file.filename(), "", work_.progress.places, step);
    if (!step.reported) return;
    std::map<std::string, bool> has_failed;
    for (const TestResult& result : reported)
      has_failed[result.id] = has_failed[result.id] || result.outcome == Outcome::kFailed;
    for (TestResult& result : *step.reported) {
      const auto later = has_failed.find(result.id);
      if (later == has_failed.end() || (result.outcome == Outcome::kFailed && !later->second))
        reported.push_back(std::move(result));
    }
  }

  const Assignment& work_;
  triage::ErrorLines errors_;
};

}  // namespace

std::unique_ptr<Framework> make_command_framework(const Assignment& work) {
  return std::make_unique<CommandFramework>(work);
}

}  // namespace regraft::worker
