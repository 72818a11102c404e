// What one process showed about each of its tests, once its output has been read too.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/batch.hpp"
#include "triage/log_scan.hpp"

namespace regraft::triage {

inline constexpr std::size_t kMaxMessageBytes = 16'384;  // The rest is in the log.

struct Attempt {
  TestResult result;
  Diagnosis diagnosis{};       // Of a failure, or an infrastructure failure.
  bool ended_process = false;  // The tests after it needed a new one.
};

[[nodiscard]] inline bool went_wrong(Outcome outcome) {
  return outcome == Outcome::kFailed || outcome == Outcome::kInfrastructure;
}

// A failure in the words of a broken machine becomes an infrastructure failure.
[[nodiscard]] Attempt diagnosed(TestResult result, const Wording& wording);

struct Interpretation {
  std::vector<Attempt> attempts;
  std::vector<std::string> again;  // Never reached, or run in a poisoned process.
  std::optional<Attempt> problem;  // What no test accounts for, under the id kSuiteTest.
};

// `shared_process` is false where each test gets a process of its own, which it alone can poison.
[[nodiscard]] Interpretation interpret(Batch batch, const std::vector<NotableLine>& notable,
                                       const Wording& wording, bool shared_process);

// One run of a suite, carried on in new processes past crashes and GPU faults.
struct Execution {
  std::vector<Attempt> attempts{};
  std::vector<std::string> absent{};  // Asked for; this commit has no such tests.
  std::vector<std::string> lost{};    // Never reached.
  std::optional<Attempt> problem{};   // What no test accounts for.
  bool timed_out = false;
};

}  // namespace regraft::triage
