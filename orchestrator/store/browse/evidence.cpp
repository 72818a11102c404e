#include "store/browse/evidence.hpp"
#include "store/sql_names.hpp"

namespace regraft::store {

std::vector<VerdictRow> list_verdicts(Database& database, RunId run, const VerdictFilter& filter,
                                      int limit) {
  Query rows =
      database.query(fmt::format(R"(
      SELECT p.id, v.test_id FROM platform_runs p CROSS JOIN verdicts v ON v.platform_run_id = p.id
      WHERE p.run_id = ?1 AND ?2 IN ('', p.platform) AND (?3 IS NULL OR v.verdict = ?3)
        AND ?4 IN (0, v.test_id)
      ORDER BY {}, v.excused, v.test_id, p.platform LIMIT ?5 OFFSET ?6)",
                                 kGravestFirst),
                     run, filter.platform, filter.verdict, filter.test, limit, filter.offset);
  std::vector<VerdictRow> verdicts;
  while (rows.next()) {
    verdicts.push_back({rows.integer(0), rows.integer(1),
                        read_verdict(database, rows.integer(0), rows.integer(1))});
  }
  return verdicts;
}

std::vector<PassRow> list_passes(Database& database, RunId run, const VerdictFilter& filter,
                                 int limit) {
  Query rows = database.query(R"(
      SELECT t.id, t.name, p.platform, p.emulated, max(a.duration_ms)
      FROM platform_runs p CROSS JOIN attempts a ON a.platform_run_id = p.id
      CROSS JOIN tests t ON t.id = a.test_id
      WHERE p.run_id = ?1 AND ?2 IN ('', p.platform) AND p.passed > 0 AND a.side = Side::kHead
        AND a.outcome = Outcome::kPassed AND t.name NOT IN (?5, ?6)
        AND NOT EXISTS (SELECT 1 FROM verdicts WHERE platform_run_id = p.id AND test_id = t.id)
      GROUP BY p.platform, a.test_id ORDER BY p.platform, a.test_id LIMIT ?3 OFFSET ?4)",
                              run, filter.platform, limit, filter.offset, kBuildTest, kSuiteTest);
  std::vector<PassRow> passes;
  while (rows.next()) {
    passes.push_back(
        {rows.integer(0), rows.text(1), rows.text(2), rows.as<bool>(3), Duration(rows.integer(4))});
  }
  return passes;
}

std::vector<Outcome> outcomes_of(Database& database, const VerdictRow& row, Side side) {
  Query rows = database.query(R"(
      SELECT outcome FROM attempts WHERE platform_run_id = ? AND test_id = ? AND side = ?
      ORDER BY sequence)",
                              row.platform_run, row.test, side);
  std::vector<Outcome> outcomes;
  while (rows.next()) outcomes.push_back(rows.as<Outcome>(0));
  return outcomes;
}

std::optional<BatchRecord> find_batch(Database& database, BatchId log) {
  const auto run = database.integer(R"(
      SELECT p.run_id FROM batches b JOIN platform_runs p ON p.id = b.platform_run_id
      WHERE b.id = ?)",
                                    log);
  if (!run) return std::nullopt;
  for (BatchRecord& record : batches_of(database, *run)) {
    if (record.batch.id == log) return std::move(record);
  }
  return std::nullopt;
}

std::vector<BatchId> batches_with_logs(Database& database, RunId run) {
  return all_ids(database.query(R"(
      SELECT b.id FROM platform_runs p CROSS JOIN batches b ON b.platform_run_id = p.id
      WHERE p.run_id = ?
        AND (b.duration_ms IS NULL OR EXISTS (SELECT 1 FROM log_chunks WHERE batch_id = b.id))
      ORDER BY b.id)",
                                run));
}

std::optional<LoggedFailure> failure_in_batch(Database& database, BatchId batch, RowId test) {
  Query row = database.query(R"(
      SELECT t.name, f.message FROM failures f JOIN tests t ON t.id = f.test_id
      WHERE f.id = (SELECT min(id) FROM failures
                    WHERE platform_run_id = (SELECT platform_run_id FROM batches WHERE id = ?1)
                      AND +batch_id = ?1 AND ?2 IN (0, test_id)))",
                             batch, test);
  if (!row.next()) return std::nullopt;
  return LoggedFailure{row.text(0), row.text(1)};
}

}  // namespace regraft::store
