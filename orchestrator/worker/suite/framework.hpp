// What differs between the kinds of suite. An object serves one process.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"
#include "results/listings.hpp"
#include "results/places.hpp"
#include "worker/suite/observation.hpp"

namespace regraft::worker {

inline constexpr std::size_t kMaxVariableBytes = 100'000;  // Linux takes 128 KiB for one.

struct Invocation {
  std::string script;
  Environment variables{};
};

// What the processes that serve one request share.
struct SuiteProgress {
  results::Places places;
  std::vector<std::string> done;  // What the next process passes over, in its framework's terms.
  bool is_part = false;           // Of a first run, and not a rerun.
};

// Nothing shows that a user's own `list` is complete, so its part must lose no result.
[[nodiscard]] inline bool keeps_unasked(const config::Suite& suite, const SuiteProgress& progress) {
  return progress.is_part && suite.kind == config::SuiteKind::kCommand;
}

struct Assignment {
  const config::Suite& suite;
  const std::vector<std::string>& tests;  // Empty: all.
  Path checkout;
  Path scratch;
  SuiteProgress& progress;
  const Environment& environment;  // What the process will have, before Invocation::variables.
};

// What a framework says of its tests without running them.
struct Roster {
  std::vector<results::ListedTest> tests{};  // All of them, with each namesake, or else none.
  std::string obstacle{};                    // Why they cannot be run in parts.
};

class Framework {
 public:
  virtual ~Framework() = default;

  // Also writes the files that the command reads.
  [[nodiscard]] virtual Invocation invoke() = 0;
  // Each line of output, as it comes.
  virtual void read_line(std::string_view /*line*/) {}
  // Once the process has ended: a command that brings its reports into the scratch folder.
  [[nodiscard]] virtual std::optional<Invocation> invoke_gathering() { return std::nullopt; }
  // After that: adds the report and the commentary.
  virtual void observe(Observation& seen) = 0;

  // After a process that failed, and whose script may therefore have stopped short of its later
  // programs: notes what has run, and says whether another process could get further.
  [[nodiscard]] virtual bool pass_over(const Batch& /*batch*/) { return false; }
  // Whether the process selected by a filter that may have missed tests. The next one will not.
  [[nodiscard]] virtual bool drop_filter(const Batch& /*batch*/) { return false; }
  // The test's entry in Batch::commands, or nothing.
  [[nodiscard]] virtual std::string command_for(const TestResult& /*result*/) const { return {}; }

  // A command that lists the tests that `invoke` selects. It and the reader of its result throw an
  // input error that says why there is no list.
  [[nodiscard]] virtual Invocation invoke_listing() = 0;
  [[nodiscard]] virtual Roster read_listing(std::string_view output) = 0;
  // What a listing prints only if it has begun to run the tests instead, or nothing.
  [[nodiscard]] virtual std::string_view sign_of_running() const { return {}; }
};

[[nodiscard]] std::unique_ptr<Framework> make_command_framework(const Assignment& work);
[[nodiscard]] std::unique_ptr<Framework> make_gtest_framework(const Assignment& work);
[[nodiscard]] std::unique_ptr<Framework> make_ctest_framework(const Assignment& work);
[[nodiscard]] std::unique_ptr<Framework> make_pytest_framework(const Assignment& work);
[[nodiscard]] std::unique_ptr<Framework> make_bazel_framework(const Assignment& work);

// A pattern or a variable names only so many tests. One process takes tests that cost the budget.
inline constexpr std::size_t kSelectionBudget = 3'000'000;
[[nodiscard]] std::size_t selection_cost(const config::Suite& suite,
                                         const std::vector<std::string>& tests);

// Nothing unless a regular file is there: a link could name a file outside the sandbox.
[[nodiscard]] std::optional<std::string> read_job_file(const Path& path);
// Adds a report's results to `seen.reported`, or notes why it has none. Reports with one `key`
// hold attempts of the same tests; `label` is how their ids tell them from others' namesakes.
void read_report_file(const Path& path, const std::string& key, std::string_view label,
                      results::Places& places, Observation& seen);
// Appends, and keeps about the last `limit` bytes.
void append_to_tail(std::string& tail, std::string_view text, std::size_t limit);

}  // namespace regraft::worker
