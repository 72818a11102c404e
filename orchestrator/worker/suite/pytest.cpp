// Suites of kind `pytest`, through the plug-in in worker/plugins/. A command may start pytest
// several times; each start is a session.
#include <algorithm>
#include <map>
#include <set>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "results/fields.hpp"
#include "runner/shell_list.hpp"
#include "runner/suite_command.hpp"
#include "triage/test_ids.hpp"
#include "worker/suite/framework.hpp"

namespace regraft::worker {
namespace {

constexpr int kNoTestsCollected = 5;
constexpr std::size_t kMaxTraceBytes = 2000;
constexpr std::size_t kEventFields = 5;

struct PytestSession {
  std::size_t position = 0;          // Among those that the command started.
  std::vector<std::string> paths{};  // Its positional arguments.
  std::uint32_t place = 0;
  std::vector<std::string> planned{};
  std::set<std::string> started{};
  std::set<std::string> running{};
  bool finished = false;

  // pytest.exit() and a KeyboardInterrupt finish the session with tests still to run.
  [[nodiscard]] bool is_complete() const {
    return finished && running.empty() &&
           std::ranges::all_of(planned, [&](const auto& test) { return started.contains(test); });
  }
};

class PytestFramework : public Framework {
 public:
  explicit PytestFramework(const Assignment& work) : work_(work) {}

  Invocation invoke() override {
    for (const EmbeddedFile& file : embedded_plugins())
      write_file(work_.scratch / file.name, file.content);
    std::string lines;  // Each test's id, then its steady parts where some may vary.
    for (const std::string& test : work_.tests) {
      lines += test;
      if (const auto parts = triage::steady_parts(test); parts.size() > 1) {
        for (const std::string_view part : parts) lines.append(1, '\0').append(part);
      }
      lines += '\n';
    }
    write_file(work_.scratch / "tests.txt", lines);
    write_file(work_.scratch / "done.txt", join(work_.progress.done, "\n"));
    // A command that sets PYTHONPATH itself must still find the plug-in.
    config::Suite suite = work_.suite;
    suite.run = replace_all(suite.run, "PYTHONPATH=", "PYTHONPATH=$REGRAFT_PYTEST_FOLDER:");
    return {runner::suite_command(suite, {}),
            {{"REGRAFT_PYTEST_FOLDER", work_.scratch},
             {"REGRAFT_PYTEST_CHECKOUT", work_.checkout},
             {"REGRAFT_PYTEST_NONE_IS_SKIP", suite.skip_exit_code == kNoTestsCollected ? "1" : ""},
             {"REGRAFT_PYTEST_PURPOSE", work_.progress.is_part ? "part" : "run"},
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
    std::string events;
    try {
      events = read_job_file(work_.scratch / "events").value_or("");
      seen.report_problem = events.empty() ? "pytest did not start" : "pytest did not finish";
    } catch (const Error& error) {
      seen.report_problem = error.what();
    }
    const auto fields = split(events, '\0');
    // The last field is what follows the last NUL, so an event that was cut short is left out.
    for (std::size_t at = 0; at + kEventFields < fields.size(); at += kEventFields)
      read_event({fields[at], fields[at + 1], fields[at + 2], fields[at + 3], fields[at + 4]},
                 seen);

    bool is_complete = !events.empty();
    std::vector<std::string> planned;
    for (const auto& [key, session] : sessions_) {
      is_complete = is_complete && session.is_complete();
      planned.insert(planned.end(), session.planned.begin(), session.planned.end());
      for (const std::string& test : session.running)
        seen.running.push_back({.id = test, .message = fatal_error_, .place = session.place});
    }
    if (is_complete) {
      seen.reported = std::exchange(seen.finished, {});
      seen.report_problem.clear();
    } else if (!planned.empty()) {
      seen.planned = std::move(planned);
    }
  }

  // The plug-in ends the sessions that are done at once, with a good status.
  bool pass_over(const Batch& /*batch*/) override {
    for (const auto& [key, session] : sessions_) work_.progress.done.push_back(key);
    return !sessions_.empty() && !runner::starts_only(work_.suite.run, "pytest");
  }

  Invocation invoke_listing() override {
    Invocation invocation = invoke();
    invocation.variables["REGRAFT_PYTEST_PURPOSE"] = "list";
    return invocation;
  }

  // A module that cannot be imported, or that skips itself, stands as a test.
  Roster read_listing(std::string_view /*output*/) override {
    Observation seen;
    observe(seen);
    if (!seen.wrong_code.empty()) throw input_error("it imports code from outside the checkout");
    if (!seen.reported) throw input_error("{}", seen.report_problem);
    for (TestResult& module : *seen.reported) {
      if (module.id == results::kOutsideTests) throw input_error("pytest cannot collect its tests");
      roster_.tests.push_back({std::move(module.id)});
    }
    return std::move(roster_);
  }

 private:
  struct Event {
    std::string_view session, kind, test, seconds, text;
  };

  [[nodiscard]] std::string extended(const std::string& name, char separator,
                                     const std::string& entry) const {
    const auto found = work_.environment.find(name);
    return found == work_.environment.end() || found->second.empty()
               ? entry
               : found->second + separator + entry;
  }

  void read_event(const Event& event, Observation& seen) {
    if (event.kind == "foreign") {
      seen.wrong_code.insert(results::clean_message(event.text));
    } else if (event.kind == "listed") {
      const auto ties = split_lines(event.text);
      roster_.tests.push_back({results::make_id("", event.test), {ties.begin(), ties.end()}});
    } else if (event.kind == "unsplittable") {
      roster_.obstacle = results::clean_message(event.text);
    } else if (event.kind == "passed over") {
      ++position_;
    } else if (event.kind == "begun" || event.kind == "begun again") {
      // After `--last-failed`, or `||`, a test that comes again is being retried.
      const bool retries = event.kind == "begun again" || runner::may_retry(work_.suite.run);
      if (!retries || place_ == 0)
        place_ = work_.progress.places.number_of(std::string(event.session));
      const auto paths = split_lines(event.text);
      sessions_[std::string(event.session)] = {position_++, {paths.begin(), paths.end()}, place_};
    } else if (const auto found = sessions_.find(event.session); found != sessions_.end()) {
      read_step(event, found->second, seen);
    }
  }

  void read_step(const Event& event, PytestSession& session, Observation& seen) {
    std::string test = results::make_id("", event.test);
    if (event.kind == "finished") {
      session.finished = true;
    } else if (event.kind == "planned") {
      session.planned.push_back(std::move(test));
    } else if (event.kind == "started") {
      session.started.insert(test);
      session.running.insert(test);
      note_command(test, event.text, session);
    } else if (event.kind == "module") {
      note_command(test, event.text, session);
    } else {
      session.running.erase(test);
      const Outcome outcome = event.kind == "passed"    ? Outcome::kPassed
                              : event.kind == "skipped" ? Outcome::kSkipped
                                                        : Outcome::kFailed;
      seen.finished.push_back({std::move(test), outcome, results::parse_seconds(event.seconds),
                               results::clean_message(event.text), event.kind == "never ran",
                               session.place});
    }
  }

  void note_command(const std::string& test, std::string_view node, const PytestSession& session) {
    if (node.empty()) return;
    nodes_[{session.place, test}] = {std::string(node), &session};
  }

  [[nodiscard]] std::string command_for(const TestResult& result) const override {
    const auto found = nodes_.find({result.place, result.id});
    if (found == nodes_.end() || !triage::masked_form(result.id).empty()) return {};
    const auto& [node, session] = found->second;
    return runner::with_pytest_node(work_.suite.run, session->position, session->paths, node);
  }

  const Assignment& work_;
  std::map<std::string, PytestSession, std::less<>> sessions_;
  std::map<std::pair<std::uint32_t, std::string>, std::pair<std::string, const PytestSession*>>
      nodes_;
  std::size_t position_ = 0;
  std::uint32_t place_ = 0;
  std::string fatal_error_;
  Roster roster_;
};

}  // namespace

std::unique_ptr<Framework> make_pytest_framework(const Assignment& work) {
  return std::make_unique<PytestFramework>(work);
}

}  // namespace regraft::worker
