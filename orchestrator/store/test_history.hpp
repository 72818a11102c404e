// One test's results, run by run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/verification.hpp"
#include "store/database.hpp"

namespace regraft::store {

struct KnownTest {
  std::int64_t row = 0;
  std::string suite;
};

// The tests of this id: one for each suite that has it.
[[nodiscard]] std::vector<KnownTest> find_tests(Database& database, std::string_view repository,
                                                std::string_view id);
// A few ids that hold this text, to suggest.
[[nodiscard]] std::vector<std::string> similar_tests(Database& database,
                                                     std::string_view repository,
                                                     std::string_view text);

struct HistoryEntry {
  RunId run = 0;
  UnixTime started_at = 0;
  CommitId commit;
  std::string branch;
  std::string platform;
  bool emulated = false;
  std::string suite;
  Verdict verdict = Verdict::kInconclusive;  // Also where the run never judged it.
  Tally head;
  std::string signature;
};

// The latest first. An empty platform stands for all.
[[nodiscard]] std::vector<HistoryEntry> test_history(Database& database, const KnownTest& test,
                                                     std::string_view platform, std::int64_t limit);

}  // namespace regraft::store
