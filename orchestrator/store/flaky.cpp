#include "store/flaky.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace regraft::store {
namespace {

// Each statement here starts so, and binds the repository, the platform and the earliest time.
std::string in_window(std::string_view select) {
  return std::string(R"(
      WITH recent AS MATERIALIZED (
        SELECT p.id, p.platform, p.emulated, r.head, r.repository_id
        FROM runs r JOIN repositories o ON o.id = r.repository_id
        CROSS JOIN platform_runs p ON p.run_id = r.id
        WHERE ?1 IN ('', o.name) AND ?2 IN ('', p.platform) AND r.started_at >= ?3 AND r.trusted
          AND r.kind != RunKind::kBisect) )")
      .append(select);
}

// Tests that one run saw both fail and pass, or two runs of one commit did. `verdict IN (...)`
// repeats the condition of the partial index, which SQLite needs word for word.
std::vector<FlakyTest> candidates(Database& database, const FlakyQuery& query, UnixTime since) {
  Query row = database.query(in_window(R"(
      SELECT t.id, o.name, t.suite, t.name, c.platform, c.emulated,
             EXISTS (SELECT 1 FROM quarantines q WHERE q.test_id = t.id AND q.expires_at > ?4
                                                   AND q.platform IN ('', c.platform))
      FROM (
        SELECT v.test_id, w.platform, w.emulated FROM recent w
        CROSS JOIN verdicts v INDEXED BY unsteady_verdicts ON v.platform_run_id = w.id
          AND v.verdict IN (Verdict::kFlaky, Verdict::kInconclusive) AND v.verdict = Verdict::kFlaky
        UNION
        SELECT v.test_id, w.platform, w.emulated FROM recent w
        JOIN recent same ON same.head = w.head AND same.platform = w.platform AND same.id != w.id
        CROSS JOIN verdicts v INDEXED BY unsteady_verdicts ON v.platform_run_id = w.id
          AND v.verdict IN (Verdict::kFlaky, Verdict::kInconclusive)
          AND v.verdict = Verdict::kInconclusive AND v.head_failures > 0
        WHERE EXISTS (SELECT 1 FROM attempts a
                      WHERE a.platform_run_id = same.id AND a.test_id = v.test_id
                        AND a.side = Side::kHead AND a.outcome = Outcome::kPassed)
      ) c JOIN tests t ON t.id = c.test_id JOIN repositories o ON o.id = t.repository_id)"),
                             query.repository, query.platform, since, now());
  std::vector<FlakyTest> tests;
  while (row.next()) {
    tests.push_back({.test_row = row.integer(0),
                     .repository = row.text(1),
                     .suite = row.text(2),
                     .id = row.text(3),
                     .platform = row.text(4),
                     .emulated = row.as<bool>(5),
                     .quarantined = row.as<bool>(6)});
  }
  return tests;
}

// Counting a test's attempts takes a look into every run. So where there are many candidates, they
// are first ranked without that, taking each to have run whenever its suite did.
void estimate(Database& database, const FlakyQuery& query, UnixTime since,
              std::vector<FlakyTest>& tests) {
  std::map<std::pair<std::string, std::string>, int> suite_runs;
  for (Query row = database.query(
           in_window("SELECT w.platform, b.suite, count(DISTINCT w.id) FROM recent w"
                     " CROSS JOIN batches b ON b.platform_run_id = w.id GROUP BY 1, 2"),
           query.repository, query.platform, since);
       row.next();) {
    suite_runs[{row.text(0), row.text(1)}] = row.as<int>(2);
  }
  // Summed here: SQLite would sort every verdict in order to group them.
  std::map<std::string, std::unordered_map<std::int64_t, Tally>> extra;
  for (Query run = database.query(in_window("SELECT id, platform FROM recent"), query.repository,
                                  query.platform, since);
       run.next();) {
    auto& by_test = extra[run.text(1)];
    Query row = database.query(R"(
      SELECT test_id, max(head_runs + base_runs - 1, 0), head_failures + base_failures
      FROM verdicts INDEXED BY unsteady_verdicts
      WHERE platform_run_id = ? AND verdict IN (Verdict::kFlaky, Verdict::kInconclusive))",
                               run.integer(0));
    while (row.next()) {
      Tally& tally = by_test[row.integer(0)];
      tally = tally + Tally{row.as<int>(1), row.as<int>(2)};
    }
  }
  for (FlakyTest& test : tests) {
    test.tally =
        extra[test.platform][test.test_row] + Tally{suite_runs[{test.platform, test.suite}], 0};
    test.rate = triage::wilson_interval(test.tally);
  }
}

void count(Database& database, const FlakyQuery& query, UnixTime since,
           std::vector<FlakyTest>& tests) {
  std::map<std::string, std::string> runs;  // By platform: their ids, as a JSON array.
  for (Query row =
           database.query(in_window("SELECT platform, json_group_array(id) FROM recent GROUP BY 1"),
                          query.repository, query.platform, since);
       row.next();) {
    runs[row.text(0)] = row.text(1);
  }
  for (FlakyTest& test : tests) {
    Query row = database.query(R"(
      SELECT count(*), sum(outcome = Outcome::kFailed),
             sum(iif(outcome = Outcome::kFailed OR side = Side::kBase OR sequence > 0,
                     duration_ms, 0))
      FROM json_each(?1) w CROSS JOIN attempts ON platform_run_id = w.value AND test_id = ?2
      WHERE outcome IN (Outcome::kPassed, Outcome::kFailed) AND w.value NOT IN (
        SELECT platform_run_id FROM verdicts WHERE test_id = ?2
          AND verdict IN (Verdict::kFixed, Verdict::kPreexisting, Verdict::kRegression)))",
                               runs[test.platform], test.test_row);
    if (!row.next()) continue;
    test.tally = {row.as<int>(0), row.as<int>(1)};
    test.rate = triage::wilson_interval(test.tally);
    test.time_lost = Duration(row.integer(2));
  }
}

void keep_worst(std::vector<FlakyTest>& tests, std::size_t limit) {
  std::ranges::stable_sort(
      tests, [](const FlakyTest& a, const FlakyTest& b) { return a.rate.low > b.rate.low; });
  tests.resize(std::min(tests.size(), limit));
}

}  // namespace

std::vector<FlakyTest> flaky_tests(Database& database, const FlakyQuery& query) {
  const UnixTime since = now() - UnixTime{query.days} * 24 * 3600;
  std::vector<FlakyTest> tests = candidates(database, query, since);
  if (const std::size_t shortlist = query.limit + query.limit / 4 + 10; tests.size() > shortlist) {
    estimate(database, query, since, tests);
    keep_worst(tests, shortlist);
  }
  count(database, query, since, tests);
  keep_worst(tests, query.limit);
  return tests;
}

}  // namespace regraft::store
