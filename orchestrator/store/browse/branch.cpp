#include "store/browse/branch.hpp"

#include <algorithm>
#include <set>

namespace regraft::store {
namespace {

void read_branch_results(Database& database, const BranchRange& range, BranchCommit& commit) {
  Query rows = database.query(R"(
      SELECT p.id, r.id, r.finished_at IS NULL AND r.alive_until >= ?5, r.kind, r.title,
             r.started_at, p.platform, p.emulated, p.coverage, p.conclusion, p.passed, p.fixed,
             p.skipped, p.flaky, p.preexisting, p.regression, p.infrastructure, p.inconclusive
      FROM runs r INDEXED BY runs_by_head CROSS JOIN platform_runs p ON p.run_id = r.id
      WHERE r.repository_id = ?1 AND r.head = ?2 AND r.branch = ?3 AND ?4 IN ('', p.platform)
        AND r.kind != RunKind::kBisect AND r.trusted AND NOT r.narrowed
      ORDER BY r.id DESC, p.platform)",
                              range.repository, commit.id, range.branch, range.platform, now());
  std::set<std::string> verified;
  while (rows.next()) {
    BranchResult result{
        rows.integer(0),
        rows.integer(1),
        rows.as<bool>(2),
        {rows.text(6), rows.as<bool>(7), rows.as<Coverage>(8), rows.as<Conclusion>(9)}};
    int column = 10;
    for (const Verdict verdict : kVerdicts)
      result.platform.counts[verdict] = rows.as<int>(column++);
    if (commit.title.empty()) commit.title = rows.text(4);
    commit.tested_at = std::max(commit.tested_at, rows.integer(5));
    if (rows.as<RunKind>(3) == RunKind::kVerify && !result.running &&
        !verified.insert(result.platform.name).second) {
      continue;
    }
    commit.results.push_back(std::move(result));
  }
}

int count_failing_outside(Database& database, const BranchResult& result,
                          const std::set<std::string>& suites) {
  const VerdictCounts& counts = result.platform.counts;
  if (counts[Verdict::kRegression] + counts[Verdict::kPreexisting] +
          counts[Verdict::kInconclusive] ==
      0) {
    return 0;
  }
  Query rows = database.query(R"(
      SELECT t.suite, count(*) FROM verdicts v CROSS JOIN tests t ON t.id = v.test_id
      WHERE v.platform_run_id = ?
        AND v.verdict IN (Verdict::kPreexisting, Verdict::kRegression, Verdict::kInconclusive)
        AND v.head_failures > 0 AND t.suite != '' GROUP BY 1)",
                              result.platform_run);
  int failing = 0;
  while (rows.next()) failing += suites.contains(rows.text(0)) ? 0 : rows.as<int>(1);
  return failing;
}

}  // namespace

std::vector<BranchCommit> branch_commits(Database& database, const BranchRange& range, int limit) {
  Query rows = database.query(R"(
      SELECT head, min(id) AS first_run FROM runs INDEXED BY runs_by_branch
      WHERE repository_id = ?1 AND branch = ?2 AND kind != RunKind::kBisect AND trusted
        AND NOT narrowed
        AND EXISTS (SELECT 1 FROM platform_runs WHERE run_id = runs.id AND ?3 IN ('', platform))
      GROUP BY head HAVING first_run < ?4 ORDER BY first_run DESC LIMIT ?5)",
                              range.repository, range.branch, range.platform, range.before, limit);
  std::vector<BranchCommit> commits;
  while (rows.next()) {
    commits.push_back({.id = rows.commit(0), .first_run = rows.integer(1)});
    read_branch_results(database, range, commits.back());
  }
  return commits;
}

int failing_in_skipped_suites(Database& database, const std::vector<BranchCommit>& commits,
                              const std::string& platform) {
  std::set<std::string> run_since;
  int failing = 0;
  bool newest = true;
  for (const BranchCommit& commit : commits) {
    std::set<std::string> run_here;
    bool finished = false;
    for (const BranchResult& result : commit.results) {
      if (result.platform.name != platform || result.running ||
          result.platform.coverage == Coverage::kLeftOut) {
        continue;
      }
      finished = true;
      if (!newest) failing += count_failing_outside(database, result, run_since);
      Query suites = database.query(R"(
      SELECT suite FROM batches
      WHERE platform_run_id = ? AND side = Side::kHead
        AND kind IN (BatchKind::kWhole, BatchKind::kImported))",
                                    result.platform_run);
      while (suites.next()) run_here.insert(suites.text(0));
    }
    run_since.merge(run_here);
    newest = newest && !finished;
  }
  return failing;
}

}  // namespace regraft::store
