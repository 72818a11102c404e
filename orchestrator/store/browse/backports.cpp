#include "store/browse/backports.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "store/backports.hpp"
#include "store/columns.hpp"
#include "store/run_reader.hpp"

namespace regraft::store {
namespace {

void read_backport_details(Database& database, BackportRow& backport) {
  const std::array by_role{&backport.sources, &backport.prerequisites, &backport.follow_ups,
                           &backport.reverts};
  Query commits = database.query(R"(
      SELECT role, commit_id, subject FROM backport_commits WHERE backport_id = ?
      ORDER BY role, position)",
                                 backport.id);
  while (commits.next()) {
    by_role.at(commits.as<std::size_t>(0))->push_back({commits.commit(1), commits.text(2)});
  }
  backport.items = load_backport_items(database, backport.id);
  // The files in which it once conflicted are no news after it has been settled.
  if (backport.status == BackportStatus::kLanded || backport.status == BackportStatus::kUndone)
    return;
  Query conflicts = database.query(
      "SELECT path, kind FROM backport_conflicts WHERE backport_id = ? ORDER BY path", backport.id);
  while (conflicts.next()) backport.conflicts.push_back({conflicts.text(0), conflicts.text(1)});
}

std::vector<BackportRow> backport_rows_of(Database& database, Query ids) {
  std::vector<BackportRow> backports;
  while (ids.next()) {
    if (auto row = find_backport_row(database, ids.integer(0)))
      backports.push_back(std::move(*row));
  }
  return backports;
}

// As a JSON array. Nothing for an empty text, which stands for all.
std::optional<std::string> backports_matching(Database& database, const BackportFilter& filter) {
  if (filter.text.empty()) return std::nullopt;
  std::vector<RowId> ids = backports_named_by(database, triage::reference_in(filter.text));
  const std::string text = to_lower(filter.text);
  const std::vector<std::string_view> words = split_words(text);
  for (Query rows = database.query(R"(
      SELECT b.id, lower(c.title || ' ' || c.key) FROM changes c JOIN backports b ON b.change_id = c.id
      WHERE ?1 IN (0, c.repository_id))",
                                   filter.repository);
       rows.next();) {
    const std::string title = rows.text(1);
    if (std::ranges::all_of(words, [&](auto word) { return contains(title, word); })) {
      ids.push_back(rows.integer(0));
    }
  }
  return json_array_of(ids);
}

}  // namespace

std::vector<RowId> backports_named_by(Database& database, const triage::Reference& named) {
  if (!named.pull_request && !named.commit) return {};
  return all_ids(database.query(R"(
      SELECT b.id FROM backports b JOIN changes c ON c.id = b.change_id
      WHERE c.pull_request = ?1 OR instr(c.title, '(#' || ?1 || ')') OR head_commit GLOB ?2 || '*'
      UNION SELECT backport_id FROM publications WHERE pull_request = ?1
      UNION SELECT backport_id FROM backport_commits
            WHERE commit_id >= ?2 AND commit_id < ?2 || 'g' AND role = CommitRole::kSource
      UNION SELECT backport_id FROM backport_items
            WHERE commit_id GLOB ?2 || '*' OR change = 'pr-' || ?1
               OR instr(subject, '(#' || ?1 || ')'))",
                                named.pull_request, named.commit));
}

std::optional<BackportRow> find_backport_row(Database& database, RowId backport) {
  Query row = database.query(R"(
      SELECT r.name, c.id, c.key, c.title, c.pull_request, b.onto, b.status, b.base_commit,
             b.branch, ifnull((SELECT head FROM pull_request_runs WHERE run_id = b.run_id),
                              b.head_commit),
             b.pull_request_url, b.requested_by, b.created_at, b.updated_at, b.run_id
      FROM backports b JOIN changes c ON c.id = b.change_id
      JOIN repositories r ON r.id = c.repository_id WHERE b.id = ?)",
                             backport);
  if (!row.next()) return std::nullopt;
  BackportRow found{backport,       row.text(0),
                    row.integer(1), row.text(2),
                    row.text(3),    row.optional_integer(4),
                    row.text(5),    row.as<BackportStatus>(6),
                    row.commit(7),  row.text(8),
                    row.commit(9),  row.text(10),
                    row.text(11),   row.integer(12),
                    row.integer(13)};
  if (!row.is_null(14)) found.run = read_run_summary(database, row.integer(14));
  read_backport_details(database, found);
  return found;
}

std::vector<BackportRow> list_backport_rows(Database& database, const BackportFilter& filter,
                                            int limit) {
  return backport_rows_of(
      database, database.query(R"(
      SELECT b.id FROM backports b CROSS JOIN changes c ON c.id = b.change_id
      WHERE b.id < ?1 AND ?2 IN (0, c.repository_id) AND ?3 IN ('', b.onto)
        AND (?4 IS NULL OR b.status = ?4)
        AND (?5 IS NULL OR b.id IN (SELECT value FROM json_each(?5)))
      ORDER BY b.id DESC LIMIT ?6)",
                               filter.before, filter.repository, filter.onto, filter.status,
                               backports_matching(database, filter), limit));
}

std::vector<std::vector<BackportRow>> list_changes(Database& database, const BackportFilter& filter,
                                                   int limit) {
  Query ids = database.query(R"(
      SELECT id FROM changes c
      WHERE id < ?1 AND ?2 IN (0, repository_id)
        AND (?5 IS NULL OR id IN (SELECT change_id FROM json_each(?5) j
                                  CROSS JOIN backports b ON b.id = j.value))
        AND EXISTS (SELECT 1 FROM backports WHERE change_id = c.id AND ?3 IN ('', onto)
                                              AND (?4 IS NULL OR status = ?4))
      ORDER BY id DESC LIMIT ?6)",
                             filter.before, filter.repository, filter.onto, filter.status,
                             backports_matching(database, filter), limit);
  std::vector<std::vector<BackportRow>> changes;
  while (ids.next()) {
    changes.push_back(backport_rows_of(
        database, database.query("SELECT id FROM backports WHERE change_id = ?", ids.integer(0))));
  }
  return changes;
}

std::vector<BackportRow> stuck_backports(Database& database, RowId repository, int limit) {
  return backport_rows_of(database, database.query(R"(
      SELECT b.id FROM backports b JOIN changes c ON c.id = b.change_id
      LEFT JOIN runs r ON r.id = b.run_id
      WHERE c.repository_id = ?1
        AND (b.status = BackportStatus::kConflict
             OR b.status = BackportStatus::kPicked AND r.conclusion != Conclusion::kPassed
                AND (r.finished_at IS NOT NULL OR r.alive_until < ?2))
      ORDER BY b.updated_at DESC, b.id DESC LIMIT ?3)",
                                                   repository, now(), limit));
}

std::vector<MissingRow> list_missing(Database& database, RowId repository, int limit) {
  Query rows = database.query(R"(
      SELECT onto, commit_id, subject, reason, of_commit, checked_at FROM missing_commits
      WHERE repository_id = ? AND reason != MissingReason::kRequested
      ORDER BY reason DESC, onto DESC, commit_id LIMIT ?)",
                              repository, limit);
  std::vector<MissingRow> missing;
  while (rows.next()) {
    missing.push_back({rows.text(0),
                       {rows.commit(1), rows.text(2)},
                       rows.as<MissingReason>(3),
                       rows.commit(4),
                       rows.integer(5)});
  }
  return missing;
}

}  // namespace regraft::store
