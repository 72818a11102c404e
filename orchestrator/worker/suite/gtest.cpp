// Suites of kind `gtest`. GoogleTest writes its report only at the end, so its console output tells
// what had passed before a crash and which test was running.
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "results/fields.hpp"
#include "results/report.hpp"
#include "runner/shell_list.hpp"
#include "runner/suite_command.hpp"
#include "worker/suite/chain.hpp"
#include "worker/suite/framework.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

constexpr std::size_t kMaxNesting = 100;

// What follows the marker, which a test's unfinished line may precede.
std::optional<std::string_view> after_marker(std::string_view line, std::string_view marker) {
  const std::size_t at = line.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  return line.substr(at + marker.size());
}

bool names_test(std::string_view text, std::string_view id) {
  return text.starts_with(id) &&
         (text.size() == id.size() || text[id.size()] == ' ' || text[id.size()] == ',');
}

// What a shell or the loader says of a program that is missing, or dies before its first word.
bool tells_of_lost_program(std::string_view line) {
  static const RE2 kLost(
      R"(^\S+: (line )?\d+: \S*/\S*: (not found|No such file|Permission denied))"
      R"(|: error while loading shared libraries|: symbol lookup error: |' not found \(required by)"
      R"(|^(\S+: line \d+: +\d+ )?(Segmentation fault|Aborted|Killed|Bus error|Illegal instruction)"
      R"(|Floating point exception)($| +\(core dumped\)|  ))",
      RE2::Latin1);
  return RE2::PartialMatch({line.data(), line.size()}, kLost);
}

// From the first failed assertion on, worded as the report would word it.
std::string assertion_text(std::string_view output) {
  const std::size_t at = output.find(": Failure\n");
  if (at != std::string_view::npos) output.remove_prefix(output.rfind('\n', at) + 1);
  return results::clean_message(trim(replace_all(output, ": Failure\n", "\n")));
}

class GtestFramework : public Framework {
 public:
  explicit GtestFramework(const Assignment& work) : work_(work) {}

  Invocation invoke() override {
    config::Suite suite = work_.suite;
    suite.run = going_on_after_failures(suite.run, work_.scratch);
    Invocation invocation = with_settings();
    std::vector<std::string> arguments;
    if (runner::takes_gtest_flags(work_.suite.run)) arguments = {flags_argument()};
    invocation.script = runner::suite_command(suite, arguments);
    return invocation;
  }

  void read_line(std::string_view line) override {
    if (contains(line, "] ") && read_marker(line)) return;
    if (!in_program_ && started_.empty() && tells_of_lost_program(line)) lost_program_ = true;
    append_to_tail(output_, std::string(line) + "\n", results::kMaxMessageBytes / 2);
  }

  void observe(Observation& seen) override {
    for (const Path& file : children_of(work_.scratch)) {
      if (file.extension() != ".xml") continue;
      std::string program = programs_.emplace_back(file.stem());
      // GoogleTest numbers the reports of a program that starts again, which after `||` is a retry.
      static const RE2 kNumber(R"(_\d+$)");
      if (std::string first = program; runner::may_retry(work_.suite.run) &&
                                       RE2::Replace(&first, kNumber, "") &&
                                       std::filesystem::exists(work_.scratch / (first + ".xml"))) {
        program = first;
      }
      read_report_file(file, program, program, work_.progress.places, seen);
    }
    if (!seen.reported && seen.report_problem.empty()) seen.report_problem = "wrote no report";
    // The exit status and the reports of a script's other programs would hide it.
    if (seen.reported && (lost_program_ || in_program_)) {
      seen.report_problem = "one of the suite's programs did not start, or did not finish";
    }
    if (seen.reported) blame_fixtures(*seen.reported);
    seen.finished = std::move(finished_);
    if (!started_.empty()) seen.running = {{.id = started_.front(), .message = output_}};
  }

  // A listing has named the tests of every program, and those that were asked for are asked for
  // again, so only a whole run that ended in good order is left.
  bool pass_over(const Batch& batch) override {
    if (!work_.tests.empty() || !batch.not_run.empty() || programs_.empty() ||
        (programs_.size() == 1 && runner::starts_only(work_.suite.run, programs_.front()))) {
      return false;
    }
    std::vector<std::string> all = work_.progress.done;
    for (const TestResult& result : batch.results) {
      all.push_back(result.id);
      if (result.outcome == Outcome::kFailed) work_.progress.done.push_back(result.id);
    }
    // Tests that passed run again only where the filter has no room for them.
    if (runner::gtest_filter(all).size() < kMaxVariableBytes / 2) work_.progress.done = all;
    return runner::gtest_filter(work_.progress.done).size() < kMaxVariableBytes;
  }

  // GoogleTest reads this one setting from no variable. The rest reach each program as in a run.
  Invocation invoke_listing() override {
    config::Suite suite = work_.suite;
    if (runner::takes_gtest_flags(suite.run))
      suite.run = fmt::format("{} {}", trim(suite.run), shell_quote(flags_argument()));
    suite.run = runner::with_argument_for_each_program(suite.run, "--gtest_list_tests");
    suite.run = runner::with_argument_for_each_program(suite.run, "--gtest_output=" + reports());
    Invocation invocation = with_settings();
    invocation.script = runner::suite_command(suite, {});
    return invocation;
  }

  // From files, since `run` may send a program's output elsewhere.
  Roster read_listing(std::string_view /*output*/) override {
    Roster roster;
    std::ptrdiff_t programs = 0;
    for (const Path& file : children_of(work_.scratch)) {
      if (file.extension() != ".xml") continue;
      std::ranges::move(results::read_gtest_listing(read_job_file(file).value_or("")),
                        std::back_inserter(roster.tests));
      ++programs;
    }
    // A script may stop at a failure, and a part would take the first namesake's result for both.
    std::set<std::string_view> ids;
    if (programs > std::ranges::count(runner::steps_of(work_.suite.run), false,
                                      &runner::ShellStep::only_prepares)) {
      for (const results::ListedTest& test : roster.tests) {
        if (!ids.insert(test.id).second)
          roster.obstacle = fmt::format("two programs of its script have a test {}", test.id);
      }
    }
    if (work_.environment.contains("GTEST_TOTAL_SHARDS") ||
        contains(work_.suite.run, "GTEST_TOTAL_SHARDS")) {
      roster.obstacle = "it sets GTEST_TOTAL_SHARDS, which a listing does not obey";
    }
    return roster;
  }

  [[nodiscard]] std::string_view sign_of_running() const override { return "[ RUN      ] "; }

 private:
  // Given a folder, each program of the suite writes a report of its own.
  [[nodiscard]] std::string reports() const {
    return fmt::format("xml:{}/", work_.scratch.native());
  }
  [[nodiscard]] std::string flags_argument() const {
    return "--gtest_flagfile=" + (work_.scratch / "flags").string();
  }

  // Each setting goes as a variable, which passes through scripts, and into a file of flags, which
  // override those in `run`.
  [[nodiscard]] Invocation with_settings() const {
    std::map<std::string, std::string> settings = {{"output", reports()}, {"color", "no"}};
    if (!work_.tests.empty()) settings["filter"] = runner::gtest_filter(work_.tests);
    Invocation invocation{.script = {}, .variables = {{"GTEST_BRIEF", "0"}}};
    std::string flags;
    for (const auto& [name, value] : settings) {
      flags += fmt::format("--gtest_{}={}\n", name, value);
      std::string variable = "GTEST_" + name;
      std::ranges::transform(variable, variable.begin(),
                             [](unsigned char c) { return std::toupper(c); });
      if (value.size() <= kMaxVariableBytes) invocation.variables[variable] = value;
    }
    if (!work_.progress.done.empty()) invocation.variables["GTEST_FILTER"] = filter_without_done();
    write_file(work_.scratch / "flags", flags);
    return invocation;
  }

  // Not a flag, which would override a filter in `run` and so start tests that it leaves out.
  [[nodiscard]] std::string filter_without_done() const {
    const auto own = work_.environment.find("GTEST_FILTER");
    const std::string filter = own == work_.environment.end() ? "" : own->second;
    return filter + (contains(filter, "-") ? ":" : "-") + runner::gtest_filter(work_.progress.done);
  }

  // Between tests, set-up and tear-down run: of the current suite, or of the whole program.
  void end_interlude() {
    if (contains(output_, ": Failure\n"))
      interlude_failures_[suite_] += assertion_text(output_) + "\n";
    output_.clear();
  }

  bool read_marker(std::string_view line) {
    if (started_.empty() && (contains(line, "[----------] ") || contains(line, "[==========] "))) {
      end_interlude();
      if (contains(line, "[==========] ")) {
        const bool begins = contains(line, "] Running ");
        lost_program_ = lost_program_ || (begins && in_program_);
        in_program_ = begins;
      }
      const std::string_view suite = after_marker(line, " from ").value_or("");
      suite_ = line.ends_with(" total)") || contains(line, "[==")
                   ? ""
                   : suite.substr(0, suite.find(','));
      return true;
    }
    if (const auto test = after_marker(line, "[ RUN      ] ")) {
      if (started_.empty()) end_interlude();
      if (started_.size() < kMaxNesting) started_.emplace_back(*test);
      return true;
    }
    if (const auto test = after_marker(line, "[       OK ] "))
      return finish(*test, Outcome::kPassed);
    if (const auto test = after_marker(line, "[  SKIPPED ] "))
      return finish(*test, Outcome::kSkipped);
    const auto failed = after_marker(line, "[  FAILED  ] ");
    if (!failed) return false;
    if (const std::size_t end = failed->find(": SetUpTestSuite or TearDownTestSuite");
        end != std::string_view::npos) {
      broken_fixtures_.emplace_back(failed->substr(0, end));
    }
    return finish(*failed, Outcome::kFailed);
  }

  // A test may print the output of another GoogleTest program; only the outermost tests count.
  bool finish(std::string_view text, Outcome outcome) {
    const auto test =
        std::ranges::find_if(started_, [&](const auto& id) { return names_test(text, id); });
    if (test == started_.end()) return false;
    if (test == started_.begin() && finished_.size() < results::kMaxResults) {
      const std::string_view time = text.substr(text.rfind('(') + 1);
      finished_.push_back({*test, outcome,
                           Duration(parse_integer(time.substr(0, time.find(' '))).value_or(0)),
                           outcome == Outcome::kPassed ? "" : assertion_text(output_)});
      output_.clear();
    }
    started_.erase(test, started_.end());
    return true;
  }

  // When a suite's set-up fails, the report counts no failure and calls its tests skipped.
  void blame_fixtures(std::vector<TestResult>& reported) {
    for (const std::string& suite : broken_fixtures_) {
      const std::string stray = results::make_id(suite, results::kOutsideTests);
      std::erase_if(reported, [&](const TestResult& result) { return result.id == stray; });
      for (TestResult& result : reported) {
        if (!result.id.starts_with(suite + ".") || contains(result.id, "DISABLED_") ||
            result.outcome == Outcome::kFailed)
          continue;
        result.never_ran = result.outcome == Outcome::kSkipped;
        result.outcome = Outcome::kFailed;
        result.message = results::clean_message("SetUpTestSuite or TearDownTestSuite failed\n" +
                                                interlude_failures_[suite]);
      }
    }
    if (const std::string& global = interlude_failures_[""]; !global.empty()) {
      reported.push_back({std::string(results::kOutsideTests), Outcome::kFailed, {}, global});
    }
  }

  const Assignment& work_;
  std::vector<std::string> programs_;  // That wrote a report.
  std::vector<std::string> started_;
  std::vector<TestResult> finished_;
  std::vector<std::string> broken_fixtures_;
  std::map<std::string, std::string> interlude_failures_;  // By suite.
  std::string suite_;
  std::string output_;  // Since the last marker.
  bool in_program_ = false;
  bool lost_program_ = false;
};

}  // namespace

std::unique_ptr<Framework> make_gtest_framework(const Assignment& work) {
  return std::make_unique<GtestFramework>(work);
}

}  // namespace regraft::worker
