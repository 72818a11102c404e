#include "store/test_history.hpp"

#include "store/columns.hpp"

namespace regraft::store {

std::vector<KnownTest> find_tests(Database& database, std::string_view repository,
                                  std::string_view id) {
  Query row = database.query(
      "SELECT t.id, t.suite FROM tests t JOIN repositories o ON o.id = t.repository_id"
      " WHERE o.name = ? AND t.name = ? ORDER BY t.suite",
      repository, id);
  std::vector<KnownTest> tests;
  while (row.next()) tests.push_back({row.integer(0), row.text(1)});
  return tests;
}

std::vector<std::string> similar_tests(Database& database, std::string_view repository,
                                       std::string_view text) {
  return all_texts(database.query(
      "SELECT DISTINCT t.name FROM tests t JOIN repositories o ON o.id = t.repository_id"
      " WHERE o.name = ? AND instr(lower(t.name), lower(?)) LIMIT 5",
      repository, text));
}

std::vector<HistoryEntry> test_history(Database& database, const KnownTest& test,
                                       std::string_view platform, std::int64_t limit) {
  Query row = database.query(R"(
      SELECT r.id, r.started_at, r.head, r.branch, p.platform, p.emulated,
             coalesce(v.verdict, CASE
               WHEN r.finished_at IS NULL OR r.interruption != '' THEN Verdict::kInconclusive
               WHEN sum(a.outcome = Outcome::kPassed) > 0 THEN Verdict::kPassed
               ELSE Verdict::kSkipped END),
             sum(a.outcome IN (Outcome::kPassed, Outcome::kFailed)),
             sum(a.outcome = Outcome::kFailed), s.text
      FROM platform_runs p
      CROSS JOIN attempts a ON a.platform_run_id = p.id AND a.test_id = ?1 AND a.side = Side::kHead
      JOIN runs r ON r.id = p.run_id
      LEFT JOIN verdicts v ON v.platform_run_id = p.id AND v.test_id = ?1
      LEFT JOIN failures f ON f.id = v.failure_id LEFT JOIN signatures s ON s.id = f.signature_id
      WHERE ?2 IN ('', p.platform) AND r.kind != RunKind::kBisect
      GROUP BY p.id ORDER BY p.id DESC LIMIT ?3)",
                             test.row, platform, limit);
  std::vector<HistoryEntry> entries;
  while (row.next()) {
    entries.push_back({row.integer(0),
                       row.integer(1),
                       row.commit(2),
                       row.text(3),
                       row.text(4),
                       row.as<bool>(5),
                       test.suite,
                       row.as<Verdict>(6),
                       {row.as<int>(7), row.as<int>(8)},
                       row.text(9)});
  }
  return entries;
}

}  // namespace regraft::store
