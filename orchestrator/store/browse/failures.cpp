#include "store/browse/failures.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.hpp"

namespace regraft::store {
namespace {

// A prefix is looked up by merging every word that starts with it, which a short one makes costly.
constexpr std::size_t kShortestPrefix = 3;

// Each word is quoted, so that nothing a user types is FTS5's syntax.
std::string search_expression(std::string_view text) {
  const std::string plain = to_lower(replace_all(text, std::string_view("\0", 1), " "));
  const std::vector<std::string_view> words = split_words(plain);
  std::string expression;
  for (const std::string_view word : std::set(words.begin(), words.end())) {
    const auto in_word = [](unsigned char byte) { return byte >= 0x80 || std::isalnum(byte) != 0; };
    const bool is_prefix = word.size() >= kShortestPrefix &&
                           std::ranges::all_of(word.substr(word.size() - kShortestPrefix), in_word);
    expression += '"' + replace_all(word, "\"", "\"\"") + (is_prefix ? "\"* " : "\" ");
  }
  return expression.empty() ? "\"\"" : expression;
}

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
  // A word that nearly every message holds is looked for in the latest 20,000 of them.
  const auto ids = all_ids(database.query(
      R"(
      WITH seen AS MATERIALIZED (
        SELECT id, (SELECT max(platform_run_id) FROM failures WHERE signature_id = s.id) AS last
        FROM signatures s
        WHERE ?1 IN (0, repository_id)
          AND (instr(lower(text), lower(?2))
               OR id IN (SELECT signature_id FROM failure_search WHERE failure_search MATCH ?3
                         ORDER BY rowid DESC LIMIT 20000)))
      SELECT id FROM seen
      WHERE (last, id) < (?4, ?5)
        AND (?6 = '' OR EXISTS (
          SELECT 1 FROM failures f CROSS JOIN platform_runs p ON p.id = f.platform_run_id
          WHERE f.signature_id = seen.id AND p.platform = ?6))
        AND (?7 IS NULL OR EXISTS (
          SELECT 1 FROM failures f CROSS JOIN verdicts v USING (platform_run_id, test_id)
          WHERE f.signature_id = seen.id AND f.platform_run_id = last AND v.verdict = ?7))
      ORDER BY last DESC, id DESC LIMIT ?8)",
      filter.repository, filter.text, search_expression(filter.text), filter.before_platform_run,
      filter.before_id, filter.platform, filter.verdict, limit));
  std::vector<FailureGroup> groups;
  for (const RowId id : ids) {
    if (auto group = find_failure_group(database, id)) groups.push_back(std::move(*group));
  }
  return groups;
}

std::vector<FailureRow> latest_failures(Database& database, RowId signature, int limit) {
  Query rows = database.query(R"(
      SELECT f.id, r.id, r.started_at, t.id, t.name, p.platform, p.emulated, f.side,
             (SELECT batch_id FROM log_chunks WHERE batch_id = f.batch_id), f.message
      FROM failures f CROSS JOIN platform_runs p ON p.id = f.platform_run_id
      CROSS JOIN runs r ON r.id = p.run_id CROSS JOIN tests t ON t.id = f.test_id
      WHERE f.signature_id = ? ORDER BY f.platform_run_id DESC, f.id DESC LIMIT ?)",
                              signature, limit);
  std::vector<FailureRow> failures;
  while (rows.next()) {
    failures.push_back({rows.integer(0),
                        {rows.integer(1), rows.integer(2)},
                        rows.integer(3),
                        rows.text(4),
                        rows.text(5),
                        rows.as<bool>(6),
                        rows.as<Side>(7),
                        rows.is_null(8) ? std::nullopt : std::optional(rows.integer(8)),
                        rows.text(9)});
  }
  return failures;
}

std::vector<NamedCount> tests_of_signature(Database& database, RowId signature, int limit) {
  return all_named_counts(database.query(R"(
      SELECT t.id, t.name, n
      FROM (SELECT test_id, count(*) AS n FROM failures WHERE signature_id = ? GROUP BY 1
            ORDER BY n DESC, 1 LIMIT ?)
      CROSS JOIN tests t ON t.id = test_id ORDER BY n DESC, t.id)",
                                         signature, limit));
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
