// Same tests, where another CI runs them: head's reports are compared with the branch's. So a
// report that ends early, a shard that never came and a test that newly skips are all noticed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flow/verify/lineage.hpp"
#include "model/verification.hpp"
#include "store/database.hpp"

namespace regraft::flow {

// The latest commits up to `base`, the nearest first, that are searched for another CI's results.
// `head` is never among them.
[[nodiscard]] std::vector<CommitId> ci_history(git::Repository& repository, const CommitId& base,
                                               const CommitId& head);

struct LostTests {
  std::vector<TestVerdict> tests{};  // Each is inconclusive.
  int skipped = 0;                   // How many of them head's reports hold, as skipped.
  std::vector<Omission> left_out{};  // None blocks.
};

// `runs` hold head's reports. `changes` has one for each base that the CI may have had, and a test
// is lost only against all of those that have results. Nothing if none has any.
[[nodiscard]] std::optional<LostTests> find_lost_tests(git::Repository& repository,
                                                       store::Database& database,
                                                       const std::string& platform,
                                                       const std::vector<RunId>& runs,
                                                       const std::vector<ChangeUnderTest>& changes);

}  // namespace regraft::flow
