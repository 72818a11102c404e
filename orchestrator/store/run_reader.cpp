#include "store/run_reader.hpp"

#include "base/error.hpp"
#include "model/device.hpp"
#include "store/placement.hpp"
#include "store/sql_names.hpp"

namespace regraft::store {
namespace {

std::optional<Verification> read_header(Database& database, RunId run) {
  Query row = database.query(
      "SELECT o.name, kind, head, base, branch, title, url, config_digest, upload_key, trusted,"
      " narrowed, started_at, alive_until, finished_at, interruption, conclusion"
      " FROM runs r JOIN repositories o ON o.id = r.repository_id WHERE r.id = ?",
      run);
  if (!row.next()) return std::nullopt;
  Verification result{.run = run,
                      .header = {row.text(0), row.as<RunKind>(1), row.commit(2), row.commit(3),
                                 row.text(4), row.text(5), row.text(6), row.text(7), row.text(8),
                                 row.as<bool>(9), row.as<bool>(10)},
                      .interruption = row.text(14),
                      .started_at = row.integer(11),
                      .conclusion = row.as<Conclusion>(15)};
  if (!row.is_null(13)) {
    result.finished_at = row.integer(13);
    result.state = result.interruption.empty() ? RunState::kFinished : RunState::kInterrupted;
  } else if (row.integer(12) < now()) {
    result.state = RunState::kInterrupted;
    result.interruption = "its process stopped without a word";
  }
  return result;
}

void read_platforms(Database& database, Verification& run) {
  Query row = database.query(
      "SELECT passed, fixed, skipped, flaky, preexisting, regression, infrastructure, inconclusive,"
      " platform, emulated, coverage, conclusion, runner, vendor, model, architecture, warp_size,"
      " driver, toolkit FROM platform_runs p LEFT JOIN devices d ON d.id = p.device_id"
      " WHERE run_id = ? ORDER BY p.id",
      run.run);
  while (row.next()) {
    PlatformResult platform{.name = row.text(8),
                            .emulated = row.as<bool>(9),
                            .coverage = row.as<Coverage>(10),
                            .conclusion = row.as<Conclusion>(11),
                            .runner = row.text(12)};
    for (const Verdict verdict : kVerdicts) {
      platform.counts[verdict] = row.as<int>(static_cast<int>(verdict));
    }
    if (!row.text(13).empty()) {
      platform.device = describe(std::vector{Device{row.text(13), row.text(14), row.text(15),
                                                    row.as<int>(16), row.text(17), row.text(18)}});
    }
    run.platforms.push_back(std::move(platform));
  }
}

const char* const kSelectVerdicts =
    "SELECT t.name, t.suite, p.platform, v.verdict, v.reason, head_runs, head_failures,"
    " base_runs, base_failures, history_runs, history_failures, odds, batch_only, f.message,"
    " s.text, f.batch_id, reproduce, quarantine, excused, w.author, w.reason, w.created_at"
    " FROM platform_runs p CROSS JOIN verdicts v ON v.platform_run_id = p.id"
    " JOIN tests t ON t.id = v.test_id LEFT JOIN failures f ON f.id = v.failure_id"
    " LEFT JOIN signatures s ON s.id = f.signature_id LEFT JOIN waivers w ON w.id = v.waiver_id";

TestVerdict verdict_in(const Query& row) {
  TestVerdict test{.id = row.text(0),
                   .suite = row.text(1),
                   .platform = row.text(2),
                   .verdict = row.as<Verdict>(3),
                   .reason = row.text(4),
                   .head = {row.as<int>(5), row.as<int>(6)},
                   .base = {row.as<int>(7), row.as<int>(8)},
                   .history = {row.as<int>(9), row.as<int>(10)},
                   .batch_only = row.as<bool>(12),
                   .message = row.text(13),
                   .signature = row.text(14),
                   .reproduce = row.text(16),
                   .quarantine = row.text(17),
                   .excused = row.as<bool>(18)};
  if (!row.is_null(11)) test.odds = row.real(11);
  if (!row.is_null(15)) test.log = row.integer(15);
  if (!row.is_null(19)) test.waiver = Waiver{row.text(19), row.text(20), row.integer(21)};
  return test;
}

}  // namespace

TestVerdict read_verdict(Database& database, std::int64_t platform_run_id, std::int64_t test_id) {
  Query row = database.query(std::string(kSelectVerdicts) + " WHERE p.id = ? AND v.test_id = ?",
                             platform_run_id, test_id);
  if (!row.next()) throw external_error("a verdict was pruned while it was being read");
  return verdict_in(row);
}

std::optional<Verification> read_run(Database& database, RunId run) {
  std::optional<Verification> result = read_run_summary(database, run);
  if (!result) return std::nullopt;
  Query row = database.query(
      fmt::format("{} WHERE p.run_id = ? ORDER BY {}, excused, t.suite, t.name, p.id",
                  kSelectVerdicts, kGravestFirst),
      run);
  while (row.next()) result->tests.push_back(verdict_in(row));
  if (result->header.kind != RunKind::kVerify) return result;
  for (PlatformResult& platform : result->platforms) {
    platform.placement = describe_placement(database, run, platform);
  }
  return result;
}

std::optional<Verification> read_run_summary(Database& database, RunId run) {
  std::optional<Verification> result = read_header(database, run);
  if (!result) return std::nullopt;
  read_platforms(database, *result);
  Query row = database.query(
      "SELECT platform, suite, reason, blocks FROM omissions WHERE run_id = ?"
      " ORDER BY blocks DESC, platform, id",
      run);
  while (row.next()) {
    result->left_out.push_back({row.text(0), row.text(1), row.text(2), row.as<bool>(3)});
  }
  return result;
}

std::optional<RunId> latest_run(Database& database, std::string_view repository) {
  return database.integer(
      "SELECT max(r.id) FROM runs r JOIN repositories o ON o.id = r.repository_id WHERE o.name = ?",
      repository);
}

std::optional<RunId> run_with_key(Database& database, std::string_view repository,
                                  std::string_view upload_key) {
  return database.integer(
      "SELECT r.id FROM runs r JOIN repositories o ON o.id = r.repository_id"
      " WHERE o.name = ? AND upload_key = ?",
      repository, upload_key);
}

std::vector<PassedTest> passed_tests(Database& database, RunId run) {
  Query row = database.query(R"(
      SELECT p.platform, t.suite, t.name, max(a.duration_ms)
      FROM platform_runs p CROSS JOIN attempts a ON a.platform_run_id = p.id
      JOIN tests t ON t.id = a.test_id
      WHERE p.run_id = ? AND a.side = Side::kHead AND a.outcome = Outcome::kPassed
        AND t.name NOT IN (?, ?) AND NOT EXISTS (
          SELECT 1 FROM verdicts v WHERE v.platform_run_id = p.id AND v.test_id = a.test_id)
      GROUP BY p.id, a.test_id)",
                             run, kBuildTest, kSuiteTest);
  std::vector<PassedTest> tests;
  while (row.next()) {
    tests.push_back({row.text(0), row.text(1), row.text(2), Duration(row.integer(3))});
  }
  return tests;
}

int count_passed_on_retry(Database& database, RunId run) {
  const auto count = database.integer(R"(
      SELECT count(*) FROM platform_runs p CROSS JOIN verdicts v ON v.platform_run_id = p.id
      WHERE p.run_id = ? AND Outcome::kPassed = (
        SELECT outcome FROM attempts a
        WHERE a.platform_run_id = p.id AND a.test_id = v.test_id AND side = Side::kHead
          AND outcome != Outcome::kSkipped
        ORDER BY sequence DESC LIMIT 1))",
                                      run);
  return static_cast<int>(count.value());
}

std::vector<BatchRecord> batches_of(Database& database, RunId run) {
  Query row = database.query(
      "SELECT kind, side, commit_id, suite, overlaid, b.id, platform, duration_ms, ending"
      " FROM platform_runs p JOIN batches b ON b.platform_run_id = p.id"
      " WHERE p.run_id = ? ORDER BY p.id, b.id",
      run);
  std::vector<BatchRecord> batches;
  while (row.next()) {
    batches.push_back({{row.as<BatchKind>(0), row.as<Side>(1), row.commit(2), row.text(3),
                        row.as<bool>(4), row.integer(5)},
                       run,
                       row.text(6),
                       row.is_null(7) ? std::nullopt : std::optional(Duration(row.integer(7))),
                       row.text(8)});
  }
  return batches;
}

}  // namespace regraft::store
