// Storing results that another CI produced, and judging their failures against stored history.
#pragma once

#include <string>
#include <vector>

#include "git/repository.hpp"
#include "model/ingestion.hpp"
#include "model/test_result.hpp"
#include "model/wording_rule.hpp"
#include "store/database.hpp"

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
  std::vector<WordingRule> wording{};
};

// One transaction. Where `repository` is null, history is that of the base commit alone.
[[nodiscard]] ImportedRun store_import(git::Repository* repository, store::Database& database,
                                       const Cancel& cancel, Import import);

}  // namespace regraft::flow
