#include "store/durations.hpp"

namespace regraft::store {
namespace {

constexpr int kRunsAveraged = 3;
constexpr RunId kRunsLookedBack = 5'000;

}  // namespace

// A failure's time is left out, since a hang or a crash says nothing of the next run.
std::vector<std::pair<std::string, Duration>> test_durations(Database& database, RunId run,
                                                             std::string_view platform,
                                                             std::string_view suite) {
  Query row = database.query(R"(
      WITH recent AS (
        SELECT p.id FROM runs r CROSS JOIN platform_runs p ON p.run_id = r.id
        WHERE r.id > ?1 - ?5 AND +r.repository_id = (SELECT repository_id FROM runs WHERE id = ?1)
          AND r.trusted AND r.kind != RunKind::kBisect AND p.platform = ?2
          AND p.coverage = Coverage::kTested AND EXISTS (
            SELECT 1 FROM batches WHERE platform_run_id = p.id AND suite = ?3
              AND side = Side::kHead AND kind IN (BatchKind::kWhole, BatchKind::kImported))
        ORDER BY r.id DESC LIMIT ?4)
      SELECT t.name, CAST(avg(a.duration_ms) AS INTEGER) FROM recent
      CROSS JOIN attempts a ON a.platform_run_id = recent.id CROSS JOIN tests t ON t.id = a.test_id
      WHERE a.side = Side::kHead AND a.outcome IN (Outcome::kPassed, Outcome::kSkipped)
        AND t.suite = ?3 GROUP BY a.test_id)",
                             run, platform, suite, kRunsAveraged, kRunsLookedBack);
  std::vector<std::pair<std::string, Duration>> durations;
  while (row.next()) durations.emplace_back(row.text(0), Duration(row.integer(1)));
  return durations;
}

std::optional<Duration> last_build_time(Database& database, RunId run, std::string_view platform) {
  const std::optional<std::int64_t> milliseconds = database.integer(R"(
      SELECT b.duration_ms FROM runs r CROSS JOIN platform_runs p ON p.run_id = r.id
      CROSS JOIN batches b ON b.platform_run_id = p.id
      WHERE r.id > ?1 - ?3 AND +r.repository_id = (SELECT repository_id FROM runs WHERE id = ?1)
        AND p.platform = ?2 AND b.kind = BatchKind::kBuild AND b.ending = 'built'
      ORDER BY r.id DESC LIMIT 1)",
                                                                    run, platform, kRunsLookedBack);
  return milliseconds ? std::optional(Duration(*milliseconds)) : std::nullopt;
}

}  // namespace regraft::store
