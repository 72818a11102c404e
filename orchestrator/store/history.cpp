#include "store/history.hpp"

#include <algorithm>
#include <unordered_map>

#include "store/names.hpp"
#include "triage/history.hpp"

namespace regraft::store {
namespace {

constexpr int kMaxRunsSearched = 20'000;
constexpr int kMessagesRead = 3;  // Of one test in one run, for how badly it failed.
constexpr std::size_t kMaxSources = 100;
constexpr std::size_t kMaxTellingPaths = 100;

}  // namespace

BaseHistory::BaseHistory(Database& database, RunId current, const std::string& platform,
                         const std::vector<CommitId>& commits)
    : database_(database),
      repository_(database.integer("SELECT repository_id FROM runs WHERE id = ?", current).value()),
      starts_at_base_(!commits.empty() &&
                      database.integer("SELECT 1 FROM runs WHERE id = ? AND base = ?", current,
                                       commits.front())) {
  std::unordered_map<std::string, std::size_t> distances;
  for (const CommitId& commit : commits) distances.emplace(commit, distances.size());
  Query row = database.query(
      "SELECT p.id, r.head, r.base, r.kind FROM runs r CROSS JOIN platform_runs p ON p.run_id = "
      "r.id"
      " WHERE +r.repository_id = ? AND p.platform = ? AND r.trusted AND r.kind != ? AND r.id != ?"
      " AND r.started_at >= ? ORDER BY r.id DESC LIMIT ?",
      repository_, platform, RunKind::kBisect, current, now() - kHistorySeconds, kMaxRunsSearched);
  while (row.next()) {
    if (const auto head = distances.find(row.text(1)); head != distances.end()) {
      sources_.push_back({head->second, row.integer(0), Side::kHead});
    }
    const auto base = distances.find(row.text(2));
    if (base != distances.end() && row.as<RunKind>(3) == RunKind::kVerify) {
      sources_.push_back({base->second, row.integer(0), Side::kBase});
    }
  }
  std::erase_if(sources_, [&](const Source& source) {  // Most runs never needed their base.
    return source.side == Side::kBase &&
           !database.integer(
               "SELECT 1 FROM batches WHERE platform_run_id = ? AND side = Side::kBase",
               source.platform_run);
  });
  std::ranges::stable_sort(sources_, {}, &Source::distance);
  if (sources_.size() > kMaxSources) sources_.erase(sources_.begin() + kMaxSources, sources_.end());
}

triage::History BaseHistory::of(std::string_view suite, std::string_view test) const {
  if (sources_.empty()) return {};
  std::vector<std::int64_t> ids;
  for (Query row = database_.query("SELECT id FROM tests WHERE repository_id = ?1 AND name = ?2"
                                   " AND (suite IN (?3, ?4) OR ?3 = ?4)",
                                   repository_, test, suite, kImportedSuite);
       row.next();) {
    ids.push_back(row.integer(0));
  }
  Query row = database_.prepare(R"(
      SELECT a.outcome,
        iif(a.outcome = Outcome::kFailed, (
          SELECT s.text FROM failures f JOIN signatures s ON s.id = f.signature_id
          WHERE f.platform_run_id = ?1 AND f.test_id = ?2 AND f.side = ?3
            AND f.sequence = a.sequence), ''),
        a.outcome = Outcome::kFailed AND EXISTS (
          SELECT 1 FROM verdicts WHERE platform_run_id = ?1 AND test_id = ?2 AND verdict IN (
            Verdict::kPreexisting, iif(?3 = Side::kHead, Verdict::kRegression, Verdict::kFixed)))
      FROM attempts a JOIN batches b ON b.id = a.batch_id
      WHERE a.platform_run_id = ?1 AND a.test_id = ?2 AND a.side = ?3 AND NOT b.overlaid)");
  Query message = database_.prepare(
      "SELECT message FROM failures WHERE platform_run_id = ? AND test_id = ? AND side = ?"
      " AND outcome = Outcome::kFailed ORDER BY sequence LIMIT ?");
  std::vector<triage::PastRun> runs;
  for (const Source& source : sources_) {
    triage::PastRun run{.at_base = source.distance == 0 && starts_at_base_};
    for (const std::int64_t id : ids) {
      for (row.bind(source.platform_run, id, source.side); row.next();) {
        const auto outcome = row.as<Outcome>(0);
        if (outcome == Outcome::kPassed) ++run.passes;
        if (outcome == Outcome::kSkipped) ++run.skips;
        if (outcome == Outcome::kFailed) ++run.failures[row.text(1)];
        run.judged_broken = run.judged_broken || row.as<bool>(2);
      }
      if (run.failures.empty()) continue;
      message.bind(source.platform_run, id, source.side, kMessagesRead);
      while (message.next()) {
        run.worst = triage::worst_of(run.worst, triage::severity_of(message.text(0)));
      }
    }
    if (run.passes + run.skips > 0 || !run.failures.empty()) runs.push_back(std::move(run));
  }
  return triage::summarise_history(runs);
}

std::vector<std::string> BaseHistory::tests_of(std::string_view suite) const {
  std::vector<std::string> tests;
  for (const Source& source : sources_) {
    if (!database_.integer(
            "SELECT 1 FROM batches WHERE platform_run_id = ? AND side = ?"
            " AND suite = ? AND kind IN (BatchKind::kWhole, BatchKind::kImported) AND NOT overlaid",
            source.platform_run, source.side, suite)) {
      continue;
    }
    Query row = database_.query(
        "SELECT t.name FROM attempts a CROSS JOIN tests t ON t.id = a.test_id"
        " CROSS JOIN batches b ON b.id = a.batch_id WHERE a.platform_run_id = ? AND a.side = ?"
        " AND a.outcome IN (Outcome::kPassed, Outcome::kFailed) AND t.suite = ? AND t.name != ? "
        "AND NOT b.overlaid"
        " GROUP BY a.test_id",
        source.platform_run, source.side, suite, kSuiteTest);
    while (row.next()) tests.push_back(row.text(0));
    if (!tests.empty()) break;
  }
  return tests;
}

std::map<std::string, SuiteRecord> suite_records(Database& database, std::string_view repository,
                                                 const std::vector<std::string>& changed_paths) {
  std::map<std::string, SuiteRecord> records;
  const auto id = find_repository(database, repository);
  if (!id) return records;
  std::multimap<RunId, std::string> suites;
  Query row = database.query(
      "SELECT DISTINCT r.id, t.suite FROM runs r CROSS JOIN platform_runs p ON p.run_id = r.id"
      " CROSS JOIN verdicts v ON v.platform_run_id = p.id JOIN tests t ON t.id = v.test_id"
      " WHERE r.repository_id = ? AND r.started_at >= ? AND r.trusted AND p.regression > 0"
      " AND v.verdict = Verdict::kRegression",
      *id, now() - 6 * kHistorySeconds);
  while (row.next()) {
    ++records[row.text(1)].recent_regressions;
    suites.emplace(row.integer(0), row.text(1));
  }
  if (records.empty()) return records;
  Query runs = database.prepare("SELECT run_id FROM regression_paths WHERE path = ?");
  for (const std::string& path : changed_paths) {
    for (runs.bind(path); runs.next();) {
      for (auto [at, end] = suites.equal_range(runs.integer(0)); at != end; ++at) {
        records[at->second].regressed_with_these_paths = true;
      }
    }
  }
  return records;
}

void add_regression_paths(Database& database, RunId run, const std::vector<std::string>& paths) {
  if (paths.size() > kMaxTellingPaths) return;
  Transaction transaction(database);
  for (const std::string& path : paths) {
    database.execute("INSERT INTO regression_paths VALUES (?, ?)", path, run);
  }
  transaction.commit();
}

}  // namespace regraft::store
