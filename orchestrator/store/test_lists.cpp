#include "store/test_lists.hpp"

#include "store/history.hpp"

namespace regraft::store {

void add_test_list(Database& database, RunId run, std::string_view platform,
                   const TestListKey& key) {
  database.execute(
      "INSERT OR REPLACE INTO test_lists SELECT id, ?, ?, ? FROM platform_runs"
      " WHERE run_id = ? AND platform = ?",
      key.side, key.suite, key.digest, run, platform);
}

std::optional<std::vector<triage::RecordedTest>> find_test_list(Database& database,
                                                                std::string_view digest) {
  Query row = database.query(
      "WITH list AS (SELECT l.* FROM test_lists l JOIN platform_runs p ON p.id = l.platform_run_id"
      "   JOIN runs r ON r.id = p.run_id WHERE l.digest = ?1 AND r.started_at >= ?2"
      "   ORDER BY l.platform_run_id DESC LIMIT 1)"
      " SELECT t.name, max(a.outcome = ?3), max(a.outcome = ?4) FROM list l"
      " CROSS JOIN attempts a ON a.platform_run_id = l.platform_run_id AND a.side = l.side"
      " CROSS JOIN tests t ON t.id = a.test_id CROSS JOIN batches b ON b.id = a.batch_id"
      " WHERE t.suite = l.suite AND t.name != ?5 AND NOT b.overlaid GROUP BY a.test_id",
      digest, now() - kHistorySeconds, Outcome::kPassed, Outcome::kFailed, kSuiteTest);
  std::vector<triage::RecordedTest> tests;
  while (row.next()) {
    const bool has_failed = row.as<bool>(2);
    const Outcome otherwise = has_failed ? Outcome::kFailed : Outcome::kSkipped;
    tests.push_back({row.text(0), row.as<bool>(1) ? Outcome::kPassed : otherwise, has_failed});
  }
  return tests.empty() ? std::nullopt : std::optional(std::move(tests));
}

}  // namespace regraft::store
