#include "store/browse/tests.hpp"

#include "store/columns.hpp"

namespace regraft::store {
namespace {

// Passes, and an import's skips, are not stored as verdicts.
std::optional<Verdict> implied_verdict(Tally head, bool skipped) {
  if (head.always_passed()) return Verdict::kPassed;
  return head.runs == 0 && skipped ? std::optional(Verdict::kSkipped) : std::nullopt;
}

}  // namespace

std::optional<TestRow> find_test_row(Database& database, RowId test) {
  Query row = database.query(R"(
      SELECT r.name, t.suite, t.name FROM tests t JOIN repositories r ON r.id = t.repository_id
      WHERE t.id = ?)",
                             test);
  if (!row.next()) return std::nullopt;
  return TestRow{test, row.text(0), row.text(1), row.text(2)};
}

std::vector<std::string> list_suites(Database& database, RowId repository) {
  return all_texts(
      database.query("SELECT DISTINCT suite FROM tests WHERE +repository_id = ? AND suite != '' "
                     "ORDER BY 1 LIMIT 300",
                     repository));
}

std::vector<TestRecord> test_history(Database& database, RowId test, const HistoryFilter& filter,
                                     int limit) {
  Query rows = database.query(R"(
      SELECT p.id, r.id, r.head, r.branch, p.platform, p.emulated, r.started_at, v.verdict,
             sum(a.outcome IN (Outcome::kPassed, Outcome::kFailed)),
             sum(a.outcome = Outcome::kFailed), max(a.outcome = Outcome::kSkipped),
             avg(a.duration_ms) FILTER (WHERE a.outcome IN (Outcome::kPassed, Outcome::kFailed)),
             d.runner, d.warp_size
      FROM platform_runs p CROSS JOIN runs r ON r.id = p.run_id
      LEFT JOIN attempts a ON a.platform_run_id = p.id AND a.test_id = ?1 AND a.side = Side::kHead
      LEFT JOIN verdicts v INDEXED BY verdicts_by_test ON v.platform_run_id = p.id AND v.test_id = ?1
      LEFT JOIN devices d ON d.id = p.device_id
      WHERE p.id < ?2 AND ?3 IN ('', r.branch) AND ?4 IN ('', p.platform)
        AND r.kind != RunKind::kBisect
        AND r.repository_id = (SELECT repository_id FROM tests WHERE id = ?1)
        AND (a.outcome IS NOT NULL OR v.verdict IS NOT NULL)
      GROUP BY p.id ORDER BY p.id DESC LIMIT ?5)",
                              test, filter.before, filter.branch, filter.platform, limit);
  std::vector<TestRecord> history;
  while (rows.next()) {
    const Tally head{rows.as<int>(8), rows.as<int>(9)};
    history.push_back(
        {rows.integer(0), rows.integer(1), rows.commit(2), rows.text(3), rows.text(4),
         rows.as<bool>(5), rows.integer(6),
         rows.is_null(7) ? implied_verdict(head, rows.as<bool>(10)) : rows.as<Verdict>(7), head,
         Duration(rows.integer(11)), rows.text(12), rows.as<int>(13)});
  }
  return history;
}

}  // namespace regraft::store
