// What differs between the kinds of suite. An object serves one process.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"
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
};

struct Assignment {
  const config::Suite& suite;
  const std::vector<std::string>& tests;  // Empty: all.
  Path checkout;
  Path scratch;
  SuiteProgress& progress;
  const Environment& environment;  // What the process will have, before Invocation::variables.
};

class Framework {
 public:
  virtual ~Framework() = default;

  // Also writes the files that the command reads.
  [[nodiscard]] virtual Invocation invoke() = 0;
  // Each line of output, as it comes.
  virtual void read_line(std::string_view /*line*/) {}
  // Once the process has ended: adds the report and the commentary.
  virtual void observe(Observation& seen) = 0;

  // After a process that failed, and whose script may therefore have stopped short of its later
  // programs: notes what has run, and says whether another process could get further.
  [[nodiscard]] virtual bool pass_over(const Batch& /*batch*/) { return false; }
  // The test's entry in Batch::commands, or nothing.
  [[nodiscard]] virtual std::string command_for(const TestResult& /*result*/) const { return {}; }

  // A command that prints the tests that `invoke` selects, and the reader of what it prints.
  [[nodiscard]] virtual std::optional<Invocation> invoke_listing() { return std::nullopt; }
  [[nodiscard]] virtual std::vector<std::string> read_listing(std::string_view /*text*/) const {
    return {};
  }
};

[[nodiscard]] std::unique_ptr<Framework> make_command_framework(const Assignment& work);
[[nodiscard]] std::unique_ptr<Framework> make_gtest_framework(const Assignment& work);
[[nodiscard]] std::unique_ptr<Framework> make_ctest_framework(const Assignment& work);
[[nodiscard]] std::unique_ptr<Framework> make_pytest_framework(const Assignment& work);

// The most tests from the front of `tests` that one CTest pattern can name.
[[nodiscard]] std::size_t ctest_capacity(const std::vector<std::string>& tests, std::size_t first);

// Nothing unless a regular file is there: a link could name a file outside the sandbox.
[[nodiscard]] std::optional<std::string> read_job_file(const Path& path);
// Adds a report's results to `seen.reported`, or notes why it has none. Reports with one `key`
// hold attempts of the same tests; `label` is how their ids tell them from others' namesakes.
void read_report_file(const Path& path, const std::string& key, std::string_view label,
                      results::Places& places, Observation& seen);
// Appends, and keeps about the last `limit` bytes.
void append_to_tail(std::string& tail, std::string_view text, std::size_t limit);

}  // namespace regraft::worker
