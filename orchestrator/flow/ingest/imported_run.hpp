// Storing results that another CI produced, and judging their failures against stored history.
#pragma once

#include <string>
#include <vector>

#include "flow/workspace.hpp"
#include "model/test_result.hpp"
#include "model/verification.hpp"

namespace regraft::flow {

struct ImportedSuite {
  std::string name;
  std::vector<TestResult> results;  // Those that repeat an id are its attempts, in order.
  std::string log{};
};

struct Import {
  RunHeader header;  // Its kind is set here. With a base, failures are judged.
  std::string platform;
  std::vector<ImportedSuite> suites;  // Each name once.
  std::vector<std::string> doubts{};  // Why the results may be incomplete: the run cannot pass.
};

struct ImportedRun {
  RunId run = 0;
  bool repeated = false;  // Its upload key was known: this is the earlier run, and nothing is new.
  // Each test once. A final failure is a failure; a failure and then a pass is flaky.
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  int flaky = 0;
};

// One transaction. Needs no repository; without one, history is that of the base commit alone.
[[nodiscard]] ImportedRun store_import(Workspace& workspace, Import import);

}  // namespace regraft::flow
