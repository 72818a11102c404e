#include "store/ci_verdicts.hpp"

#include "store/columns.hpp"
#include "store/excuses.hpp"
#include "store/run_writer.hpp"

namespace regraft::store {

ImportedTests read_imported_tests(Database& database, const std::vector<RunId>& runs) {
  const std::string within = R"(
      WITH own AS (SELECT id, run_id FROM platform_runs
                   WHERE run_id IN (SELECT value FROM json_each(?))),
      troubled AS (SELECT DISTINCT test_id FROM own CROSS JOIN failures ON platform_run_id = own.id))";
  const std::string ids = json_array_of(runs);
  ImportedTests tests;
  Query row = database.query(within + R"(
      SELECT t.suite, t.name, own.run_id, a.outcome, f.message, s.text, f.never_ran, f.id
      FROM troubled CROSS JOIN own
      CROSS JOIN attempts a ON (a.platform_run_id, a.test_id) = (own.id, troubled.test_id)
      JOIN tests t ON t.id = a.test_id
      LEFT JOIN failures f USING (platform_run_id, test_id, side, sequence)
      LEFT JOIN signatures s ON s.id = f.signature_id
      ORDER BY a.test_id, own.run_id, a.sequence)",
                             ids);
  while (row.next()) {
    if (tests.troubled.empty() || tests.troubled.back().suite != row.text(0) ||
        tests.troubled.back().id != row.text(1)) {
      tests.troubled.push_back({row.text(0), row.text(1)});
    }
    tests.troubled.back().attempts.push_back(
        {row.integer(2),
         {{}, row.as<Outcome>(3), {}, row.text(4), row.as<bool>(6)},
         row.text(5),
         row.integer(7)});
  }
  Query counts = database.query(within + R"(
      SELECT sum(passed), sum(NOT passed) FROM (
        SELECT max(outcome = Outcome::kPassed) AS passed
        FROM own CROSS JOIN attempts ON platform_run_id = own.id
        WHERE test_id NOT IN troubled GROUP BY test_id))",
                                ids);
  if (counts.next()) {
    tests.passed = counts.as<int>(0);
    tests.skipped = counts.as<int>(1);
  }
  return tests;
}

std::vector<triage::ListedTest> list_imported_tests(Database& database,
                                                    const std::vector<RunId>& runs) {
  Query row = database.query(R"(
      SELECT t.suite, t.name, max(a.outcome = Outcome::kPassed), min(a.outcome = Outcome::kSkipped),
        min(ifnull(f.never_ran, 0))
      FROM platform_runs p CROSS JOIN attempts a ON a.platform_run_id = p.id
      CROSS JOIN tests t ON t.id = a.test_id
      LEFT JOIN failures f USING (platform_run_id, test_id, side, sequence)
      WHERE p.run_id IN (SELECT value FROM json_each(?)) GROUP BY a.test_id)",
                             json_array_of(runs));
  std::vector<triage::ListedTest> tests;
  while (row.next()) {
    const Outcome outcome = row.as<bool>(2)   ? Outcome::kPassed
                            : row.as<bool>(3) ? Outcome::kSkipped
                                              : Outcome::kFailed;
    tests.push_back({row.text(0), row.text(1), outcome, "", row.as<bool>(4)});
  }
  return tests;
}

CommitImports imports_of(Database& database, RunId beside, const CommitId& commit,
                         const std::string& platform) {
  Query row = database.query(R"(
      SELECT r.id, p.passed > 0, p.coverage = Coverage::kTested,
        EXISTS (SELECT 1 FROM failures WHERE platform_run_id = p.id)
      FROM runs r CROSS JOIN platform_runs p ON (p.run_id, p.platform) = (r.id, ?)
      WHERE r.head = ? AND r.repository_id = (SELECT repository_id FROM runs WHERE id = ?)
        AND r.kind = RunKind::kIngest AND r.trusted)",
                             platform, commit, beside);
  CommitImports imports{commit};
  while (row.next()) {
    imports.runs.push_back(row.integer(0));
    imports.has_passes = imports.has_passes || row.as<bool>(1);
    imports.is_whole = imports.is_whole && row.as<bool>(2);
    imports.has_failures = imports.has_failures || row.as<bool>(3);
  }
  return imports;
}

void set_ci_verdicts(Database& database, RunId run, const std::string& platform,
                     const CiVerdicts& verdicts) {
  Transaction transaction(database);
  database.execute("DELETE FROM omissions WHERE (run_id, platform) = (?, ?)", run, platform);
  add_omissions(database, run, verdicts.left_out);
  PlatformWriter(database, run, platform, false)
      .finish(verdicts.coverage, verdicts.counts, verdicts.tests);
  const auto platform_run = database.integer(
      "UPDATE platform_runs SET ci_source = ? WHERE (run_id, platform) = (?, ?) RETURNING id",
      verdicts.source, run, platform);
  for (const std::int64_t failure : verdicts.failures) {
    const auto test = database.integer("SELECT test_id FROM failures WHERE id = ?", failure);
    if (!test) continue;  // It has just been pruned.
    database.execute("UPDATE verdicts SET failure_id = ? WHERE (platform_run_id, test_id) = (?, ?)",
                     failure, platform_run, test);
    apply_excuses(database, platform_run.value(), *test);  // A waiver goes by the signature.
  }
  transaction.commit();
}

std::map<std::string, RunId> reruns_of(Database& database, RunId run, const std::string& platform) {
  std::map<std::string, RunId> reruns;
  Query row = database.query(
      "SELECT test, rerun_id FROM ci_reruns WHERE (run_id, platform) = (?, ?)", run, platform);
  while (row.next()) reruns[row.text(0)] = row.integer(1);
  return reruns;
}

void add_reruns(Database& database, RunId run, const std::string& platform,
                const std::map<std::string, RunId>& reruns) {
  Transaction transaction(database);
  for (const auto& [test, rerun] : reruns) {
    database.execute("REPLACE INTO ci_reruns VALUES (?, ?, ?, ?)", run, platform, test, rerun);
  }
  transaction.commit();
}

}  // namespace regraft::store
