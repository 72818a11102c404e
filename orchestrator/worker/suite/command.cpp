// Suites of kind `command`: ids in through one file, JUnit XML out through another.
#include "base/text.hpp"
#include "runner/suite_command.hpp"
#include "triage/log_scan.hpp"
#include "worker/suite/framework.hpp"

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
    return {runner::suite_command(work_.suite, {}),
            {{"REGRAFT_TESTS", tests}, {"REGRAFT_REPORT", report()}}};
  }

  void read_line(std::string_view line) override {
    if (!work_.suite.report) errors_.read_line(line);
  }

  // Without a report, a failure's message is the end of the output. Two failures may end alike.
  void observe(Observation& seen) override {
    if (work_.suite.report) return read_report_file(report(), seen);
    std::string earlier;
    for (const std::string& line : errors_.lines()) {
      if (!contains(seen.output_tail, line)) earlier += line + "\n";
    }
    seen.output_tail.insert(0, earlier);
  }

 private:
  [[nodiscard]] Path report() const { return work_.scratch / "report.xml"; }

  const Assignment& work_;
  triage::ErrorLines errors_;
};

}  // namespace

std::unique_ptr<Framework> make_command_framework(const Assignment& work) {
  return std::make_unique<CommandFramework>(work);
}

}  // namespace regraft::worker
