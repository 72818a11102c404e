// All that was seen of one test process, and what it adds up to. No I/O.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/project.hpp"
#include "model/batch.hpp"

namespace regraft::worker {

struct Observation {
  Exit exit{};
  bool timed_out = false;
  std::string output_tail{};

  // From the report, which is written at the end.
  std::optional<std::vector<TestResult>> reported{};
  std::string report_problem{};  // Why there is none, or why it is not the whole story.

  // From the framework's running commentary, which survives a crash.
  std::vector<TestResult> finished{};
  std::vector<TestResult> running{};  // Each with its output so far as its message.

  // Every test that it would have run, where that is known and it may have stopped short.
  std::optional<std::vector<std::string>> planned{};

  // A sentence on each of the project's packages that came from outside the checkout.
  std::set<std::string> wrong_code{};

  bool keeps_unasked = false;  // Results of tests that were not asked for.

  [[nodiscard]] bool ended_early() const {
    return timed_out || !reported || !report_problem.empty() || !running.empty();
  }
};

// `asked` is empty for the whole suite. Results whose ids may be varying forms of those are kept,
// for triage::TestIds to match.
[[nodiscard]] Batch reconcile(Observation seen, const config::Suite& suite,
                              const std::vector<std::string>& asked);

}  // namespace regraft::worker
