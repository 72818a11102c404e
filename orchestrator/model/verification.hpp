// A run and its verdicts, as they are stored, printed and posted.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "model/commit_id.hpp"
#include "model/outcome.hpp"

namespace regraft {

using RunId = std::int64_t;
using BatchId = std::int64_t;  // One process, and its log.

// What fails without being a test is judged like one, under these ids.
inline constexpr std::string_view kBuildTest = "(build)";  // Its suite is empty.
inline constexpr std::string_view kSuiteTest = "(suite)";  // A crash, a bad report, a bad exit.

// The suite of imported results that name none. Its tests are matched to others by id alone.
inline constexpr std::string_view kImportedSuite = "imported";

// The numbers of these enumerations are stored.
enum class RunKind { kVerify = 0, kIngest = 1, kBisect = 2 };
enum class Coverage { kTested = 0, kBuildOnly = 1, kLeftOut = 2, kIncomplete = 3 };

enum class RunState { kRunning, kFinished, kInterrupted };

// Attempts that passed or failed; skips and infrastructure failures are in neither number.
struct Tally {
  int runs = 0;
  int failures = 0;

  [[nodiscard]] int passes() const { return runs - failures; }
  [[nodiscard]] bool always_failed() const { return runs > 0 && failures == runs; }
  [[nodiscard]] bool always_passed() const { return runs > 0 && failures == 0; }
  void add(bool failed) { *this = *this + Tally{1, failed ? 1 : 0}; }
  friend Tally operator+(Tally a, Tally b) { return {a.runs + b.runs, a.failures + b.failures}; }
  friend bool operator==(Tally, Tally) = default;
};

// How many tests got each verdict.
class VerdictCounts {
 public:
  [[nodiscard]] int& operator[](Verdict verdict) { return counts_.at(index(verdict)); }
  [[nodiscard]] int operator[](Verdict verdict) const { return counts_.at(index(verdict)); }

 private:
  static std::size_t index(Verdict verdict) { return static_cast<std::size_t>(verdict); }
  std::array<int, kVerdicts.size()> counts_{};
};

struct Waiver {
  std::string author;
  std::string reason;
  UnixTime created_at = 0;
};

struct TestVerdict {
  std::string id;
  std::string suite{};
  std::string platform{};
  Verdict verdict = Verdict::kInconclusive;
  std::string reason{};  // One plain sentence.
  Tally head{};
  Tally base{};
  Tally history{};               // Stored attempts on base and its ancestors that were weighed.
  std::optional<double> odds{};  // That head is worse.
  bool batch_only = false;       // The failure depends on the tests that run with it.
  std::string message{};         // Of the failure that shows it best, as are the next two.
  std::string signature{};
  std::optional<BatchId> log{};
  std::string reproduce{};   // A shell line, for a clone that has head.
  std::string quarantine{};  // The reason of a quarantine in force.
  std::optional<Waiver> waiver{};
  bool excused = false;  // By either: it does not block.
};

struct PlatformResult {
  std::string name;
  bool emulated = false;
  Coverage coverage = Coverage::kIncomplete;
  Conclusion conclusion = Conclusion::kUndecided;  // Says nothing of a platform that is left out.
  VerdictCounts counts{};
  std::string runner{};
  std::string device{};  // For people; empty without a GPU.
  // For people: where head was built, and which suites were split. Empty where one runner did all.
  std::string placement{};
};

// Something that a run left out. An empty platform or suite stands for all of them.
struct Omission {
  std::string platform;
  std::string suite;
  std::string reason;
  bool blocks = false;  // The run cannot pass without it.
};

// What is known of a run when it starts.
struct RunHeader {
  std::string repository;
  RunKind kind = RunKind::kVerify;
  CommitId head{};
  CommitId base{};
  std::string branch{};
  std::string title{};
  std::string url{};
  std::string config_digest{};
  std::string upload_key{};
  bool trusted = true;
  bool narrowed = false;  // Only some tests or platforms were asked for.
};

struct Verification {
  RunId run = 0;
  RunHeader header{};
  RunState state = RunState::kRunning;
  std::string interruption{};  // Why, in that state.
  UnixTime started_at = 0;
  std::optional<UnixTime> finished_at{};
  Conclusion conclusion = Conclusion::kUndecided;
  std::vector<PlatformResult> platforms{};
  std::vector<TestVerdict> tests{};  // All but those that passed, the gravest first.
  std::vector<Omission> left_out{};

  [[nodiscard]] VerdictCounts counts() const;
};

// A regression, or a test that could not be decided, unless it is excused.
[[nodiscard]] bool blocks(const TestVerdict& test);

[[nodiscard]] std::string_view name_of(RunKind kind);
[[nodiscard]] std::string_view name_of(Coverage coverage);
[[nodiscard]] std::string_view name_of(RunState state);

// "2 regressions, 1 flaky, 40 passed".
[[nodiscard]] std::string describe(const VerdictCounts& counts);
// The same, or "built, not tested" and the like. It holds no text of users.
[[nodiscard]] std::string describe(const PlatformResult& platform);
// "suite softmax on cuda: no runner has the label multi-gpu".
[[nodiscard]] std::string describe(const Omission& omission);
// "head 5/5 failed, base 0/5".
[[nodiscard]] std::string describe_evidence(const TestVerdict& test);

}  // namespace regraft
