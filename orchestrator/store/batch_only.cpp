#include "store/batch_only.hpp"

namespace regraft::store {

std::map<std::string, BatchOnlyRegression> batch_only_regressions(Database& database,
                                                                  const RunHeader& header,
                                                                  std::string_view platform) {
  constexpr int kRecentRuns = 20;
  constexpr int kRunsSearched = 5'000;
  Query row = database.query(R"(
      WITH earlier AS (
        SELECT p.id, p.run_id, p.regression, r.trusted,
          r.head = ?3 OR (r.url = ?4 AND r.url != '') AS is_same_change
        FROM runs r CROSS JOIN platform_runs p ON p.run_id = r.id
        WHERE r.id > (SELECT max(id) FROM runs) - ?6 AND r.kind != RunKind::kBisect
          AND +r.repository_id = (SELECT id FROM repositories WHERE name = ?1) AND p.platform = ?2)
      SELECT t.suite, t.name, e.run_id FROM earlier e
      CROSS JOIN verdicts v ON v.platform_run_id = e.id CROSS JOIN tests t ON t.id = v.test_id
      WHERE e.regression > 0 AND v.verdict = Verdict::kRegression AND v.batch_only
        AND (e.is_same_change
          OR e.id IN (SELECT id FROM earlier WHERE trusted ORDER BY run_id DESC LIMIT ?5))
      ORDER BY e.run_id DESC, t.name)",
                             header.repository, platform, header.head, header.url, kRecentRuns,
                             kRunsSearched);
  std::map<std::string, BatchOnlyRegression> latest;
  while (row.next()) {
    latest.try_emplace(row.text(0), BatchOnlyRegression{row.text(1), row.integer(2)});
  }
  return latest;
}

}  // namespace regraft::store
