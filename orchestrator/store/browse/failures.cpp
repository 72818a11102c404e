#include "store/browse/failures.hpp"

#include "store/browse/signature_search.hpp"
#include "store/columns.hpp"

namespace regraft::store {
namespace {

Occurrence sighting_of(Database& database, RowId platform_run) {
  Query row = database.query(
      "SELECT r.id, r.started_at FROM platform_runs p JOIN runs r ON r.id = p.run_id WHERE p.id = "
      "?",
      platform_run);
  return row.next() ? Occurrence{row.integer(0), row.integer(1)} : Occurrence{};
}

VerdictCounts latest_verdicts(Database& database, RowId signature) {
  Query rows = database.query(R"(
      SELECT v.verdict, count(*)
      FROM (SELECT DISTINCT platform_run_id, test_id
            FROM (SELECT platform_run_id, test_id FROM failures WHERE signature_id = ?
                  ORDER BY platform_run_id DESC LIMIT ?))
      CROSS JOIN verdicts v USING (platform_run_id, test_id) GROUP BY 1)",
                              signature, kJudgedFailures);
  VerdictCounts counts;
  while (rows.next()) counts[rows.as<Verdict>(0)] = rows.as<int>(1);
  return counts;
}

std::vector<NamedCount> all_named_counts(Query rows) {
  std::vector<NamedCount> counts;
  while (rows.next()) counts.push_back({rows.integer(0), rows.text(1), rows.integer(2)});
  return counts;
}

}  // namespace

std::optional<FailureGroup> find_failure_group(Database& database, RowId signature) {
  Query row = database.query(R"(
      SELECT r.name, s.text, (SELECT count(*) FROM failures WHERE signature_id = ?1),
             (SELECT count(*) FROM (SELECT DISTINCT test_id FROM failures WHERE signature_id = ?1)),
             (SELECT min(platform_run_id) FROM failures WHERE signature_id = ?1),
             (SELECT max(platform_run_id) FROM failures WHERE signature_id = ?1)
      FROM signatures s JOIN repositories r ON r.id = s.repository_id WHERE s.id = ?1)",
                             signature);
  if (!row.next() || row.integer(2) == 0) return std::nullopt;
  return FailureGroup{signature,
                      row.text(0),
                      row.text(1),
                      row.integer(2),
                      row.integer(3),
                      all_texts(database.query(R"(
      SELECT DISTINCT platform FROM platform_runs
      WHERE id IN (SELECT DISTINCT platform_run_id FROM failures WHERE signature_id = ?)
      ORDER BY 1)",
                                               signature)),
                      sighting_of(database, row.integer(4)),
                      sighting_of(database, row.integer(5)),
                      row.integer(5),
                      latest_verdicts(database, signature)};
}

std::vector<FailureGroup> list_failure_groups(Database& database, const FailureFilter& filter,
                                              int limit) {
  SignatureMatches matches;
  std::optional<std::string> among;
  if (!filter.text.empty()) {
    matches = match_signatures(database, filter.repository, filter.text);
    among = json_array_of(matches.ids);
  }
  const auto ids = all_ids(database.query(
      R"(
      WITH seen AS MATERIALIZED (
        SELECT id, (SELECT max(platform_run_id) FROM failures WHERE signature_id = s.id) AS last
        FROM signatures s
        WHERE ?1 IN (0, repository_id)
          AND (?2 IS NULL OR id IN (SELECT value FROM json_each(?2))))
      SELECT id FROM seen
      WHERE (last, id) < (?4, ?5)
        AND (?6 = '' OR EXISTS (
          SELECT 1 FROM failures f CROSS JOIN platform_runs p ON p.id = f.platform_run_id
          WHERE f.signature_id = seen.id AND p.platform = ?6))
        AND (?7 IS NULL OR EXISTS (
          SELECT 1 FROM failures f CROSS JOIN verdicts v USING (platform_run_id, test_id)
          WHERE f.signature_id = seen.id AND f.platform_run_id = last AND v.verdict = ?7))
      ORDER BY last DESC, id DESC LIMIT ?3)",
      filter.repository, among, limit, filter.before_platform_run, filter.before_id,
      filter.platform, filter.verdict));
  std::vector<FailureGroup> groups;
  for (const RowId id : ids) {
    if (auto group = find_failure_group(database, id)) groups.push_back(std::move(*group));
  }
  for (FailureGroup& group : groups) group.is_similar = matches.is_similar;
  return groups;
}

std::vector<FailureRow> latest_failures(Database& database, RowId signature, int limit,
                                        std::int64_t offset) {
  Query rows = database.query(R"(
      SELECT f.id, r.id, r.started_at, t.id, t.name, p.platform, p.emulated, f.side,
             (SELECT batch_id FROM log_chunks WHERE batch_id = f.batch_id), f.message
      FROM (SELECT id FROM failures WHERE signature_id = ?
            ORDER BY platform_run_id DESC, id DESC LIMIT ? OFFSET ?) page
      CROSS JOIN failures f ON f.id = page.id CROSS JOIN platform_runs p ON p.id = f.platform_run_id
      CROSS JOIN runs r ON r.id = p.run_id CROSS JOIN tests t ON t.id = f.test_id
      ORDER BY f.platform_run_id DESC, f.id DESC)",
                              signature, limit, offset);
  std::vector<FailureRow> failures;
  while (rows.next()) {
    failures.push_back({rows.integer(0),
                        {rows.integer(1), rows.integer(2)},
                        rows.integer(3),
                        rows.text(4),
                        rows.text(5),
                        rows.as<bool>(6),
                        rows.as<Side>(7),
                        rows.optional_integer(8),
                        rows.text(9)});
  }
  return failures;
}

std::vector<NamedCount> tests_of_signature(Database& database, RowId signature, int limit,
                                           std::int64_t offset) {
  return all_named_counts(database.query(R"(
      SELECT t.id, t.name, n
      FROM (SELECT test_id, count(*) AS n FROM failures WHERE signature_id = ? GROUP BY 1
            ORDER BY n DESC, 1 LIMIT ? OFFSET ?)
      CROSS JOIN tests t ON t.id = test_id ORDER BY n DESC, t.id)",
                                         signature, limit, offset));
}

std::vector<NamedCount> signatures_of_test(Database& database, RowId test, int limit) {
  return all_named_counts(database.query(R"(
      SELECT s.id, s.text, n
      FROM (SELECT signature_id, count(*) AS n FROM failures INDEXED BY failures_by_test
            WHERE test_id = ? GROUP BY 1 ORDER BY n DESC, 1 LIMIT ?)
      CROSS JOIN signatures s ON s.id = signature_id ORDER BY n DESC, s.id)",
                                         test, limit));
}

}  // namespace regraft::store
