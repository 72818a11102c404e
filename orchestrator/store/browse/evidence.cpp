#include "store/browse/evidence.hpp"

#include <algorithm>

#include "store/columns.hpp"
#include "store/sql_names.hpp"
#include "triage/conclusion.hpp"

namespace regraft::store {

std::vector<VerdictRow> list_verdicts(Database& database, RunId run, const VerdictFilter& filter,
                                      int limit) {
  Query rows = database.query(fmt::format(R"(
      SELECT p.id, v.test_id FROM platform_runs p CROSS JOIN verdicts v ON v.platform_run_id = p.id
      WHERE p.run_id = ?1 AND ?2 IN ('', p.platform) AND (?3 IS NULL OR v.verdict = ?3)
        AND ?4 IN (0, v.test_id)
        AND (NOT ?7 OR v.verdict IN (Verdict::kRegression, Verdict::kInconclusive,
                                     Verdict::kInfrastructure))
      ORDER BY {}, v.excused, v.test_id, p.platform LIMIT ?5 OFFSET ?6)",
                                          kGravestFirst),
                              run, filter.platform, filter.verdict, filter.test, limit,
                              filter.offset, filter.only_failing);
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

std::vector<UnjudgedFailure> unjudged_failures(Database& database, RunId run) {
  Query rows = database.query(R"(
      SELECT t.id, t.name, p.platform, min(f.batch_id)
      FROM platform_runs p CROSS JOIN failures f ON f.platform_run_id = p.id
      CROSS JOIN tests t ON t.id = f.test_id
      WHERE p.run_id = ? AND NOT p.is_finished AND f.side = Side::kHead
        AND NOT EXISTS (SELECT 1 FROM verdicts WHERE platform_run_id = p.id AND test_id = t.id)
      GROUP BY p.platform, f.test_id ORDER BY p.platform, f.test_id)",
                              run);
  std::vector<UnjudgedFailure> failures;
  while (rows.next()) {
    failures.push_back({rows.integer(0), rows.text(1), rows.text(2), rows.integer(3)});
  }
  return failures;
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

std::optional<FailureInLog> failure_in_batch(Database& database, BatchId batch, RowId test) {
  Query row = database.query(R"(
      WITH own AS (
        SELECT id, test_id, platform_run_id FROM failures
        WHERE platform_run_id = (SELECT platform_run_id FROM batches WHERE id = ?1)
          AND +batch_id = ?1 AND ?2 IN (0, test_id))
      SELECT t.id, t.name, f.message, begin_at, end_at, marker, prefix, is_shared
      FROM failures f JOIN tests t ON t.id = f.test_id
      LEFT JOIN output_spans s ON s.failure_id = f.id
      WHERE f.id = (SELECT own.id FROM own LEFT JOIN verdicts v USING (platform_run_id, test_id)
                    ORDER BY ?2 != 0 AND v.failure_id IS own.id DESC, own.id LIMIT 1))",
                             batch, test);
  if (!row.next()) return std::nullopt;
  FailureInLog found{row.integer(0), {row.text(1), row.text(2)}};
  if (!row.is_null(3)) {
    found.span = {row.integer(3), row.integer(4), row.optional_integer(5), row.text(6),
                  row.as<bool>(7)};
  }
  return found;
}

std::vector<triage::LoggedFailure> other_failures_in_batch(Database& database, BatchId batch,
                                                           RowId test) {
  Query rows = database.query(R"(
      SELECT t.name, substr(f.message, 1, 2000) FROM failures f JOIN tests t ON t.id = f.test_id
      WHERE platform_run_id = (SELECT platform_run_id FROM batches WHERE id = ?1)
        AND +batch_id = ?1 AND test_id != ?2)",
                              batch, test);
  std::vector<triage::LoggedFailure> others;
  while (rows.next()) others.push_back({rows.text(0), rows.text(1)});
  return others;
}

std::map<std::string, Conclusion> finished_platforms(Database& database, Verification run) {
  // One verdict of each kind concludes as all of them would.
  for (Query rows = database.query(R"(
      SELECT DISTINCT platform, verdict, excused
      FROM platform_runs p CROSS JOIN verdicts v ON v.platform_run_id = p.id
      WHERE run_id = ? AND is_finished)",
                                   run.run);
       rows.next();) {
    run.tests.push_back({.id = {},
                         .platform = rows.text(0),
                         .verdict = rows.as<Verdict>(1),
                         .excused = rows.as<bool>(2)});
  }
  triage::conclude(run);
  std::map<std::string, Conclusion> finished;
  for (const std::string& name : all_texts(database.query(
           "SELECT platform FROM platform_runs WHERE run_id = ? AND is_finished", run.run))) {
    const auto platform = std::ranges::find(run.platforms, name, &PlatformResult::name);
    if (platform != run.platforms.end()) finished[name] = platform->conclusion;
  }
  return finished;
}

std::optional<BisectionEnd> find_bisection(Database& database, RunId run) {
  Query row = database.query("SELECT culprit, reason FROM bisections WHERE run_id = ?", run);
  if (!row.next()) return std::nullopt;
  return BisectionEnd{row.commit(0), row.text(1)};
}

}  // namespace regraft::store
