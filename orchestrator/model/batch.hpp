// What came of building a commit, and of running a suite once.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/exit.hpp"
#include "base/time.hpp"
#include "model/test_result.hpp"

namespace regraft {

struct BuildResult {
  std::string problem{};  // Empty when it built; else "the build ended with exit status 2".
  bool timed_out = false;
  bool reused = false;  // A finished build of the same files and settings was there: no log.
  Duration duration{};
  std::string log{};

  [[nodiscard]] bool ok() const { return problem.empty(); }
};

enum class ProblemKind {
  kResultsMissing,  // Some of the suite's results are, or may be, unknown.
  kBadStatus,       // All are known, none failed, and the exit status is bad.
  kWrongCode,       // It ran code from outside the checkout, so its results are withheld.
};

// One run of a suite, its report reconciled with its exit status and with the tests asked for.
// Each test asked for is in exactly one of `results`, `not_run` and `absent`.
struct Batch {
  // In order; a repeated id is the framework's own retry. A test that was running at a crash or
  // time-out has failed.
  std::vector<TestResult> results{};
  // Never reached, because the process ended early: run them in a new one. For a whole suite,
  // known only where the framework can list its tests (all kinds but `command`).
  std::vector<std::string> not_run{};
  // Asked for, and the suite ran to its end without them: this commit has no such tests.
  std::vector<std::string> absent{};
  // A failure of the suite that no test in `results` accounts for: no report, a damaged one, a bad
  // exit status with no failed test, a crash or time-out outside any test. Never green. It is
  // worded alike each time that it happens alike, and may go on with the end of the output.
  std::string problem{};
  ProblemKind problem_kind = ProblemKind::kResultsMissing;
  // By id, for tests that did not pass: `run` narrowed to that test, where the id cannot tell how.
  std::map<std::string, std::string> commands{};
  Exit exit{};
  bool timed_out = false;
  Duration duration{};
  std::string log{};  // Both streams, secrets masked; head and tail of a long one.
};

// A suite's tests, as its framework names them without running them.
struct TestListing {
  // Each id once, in the framework's order. The tests of a group must run in one part: they share a
  // fixture, depend on one another, or have ids that vary alike. Most groups hold one test.
  std::vector<std::vector<std::string>> groups{};
  // Why the suite has to run whole, as in "it has no `list` command". Then there are no groups.
  std::string unsplittable{};
  Duration duration{};
};

}  // namespace regraft
