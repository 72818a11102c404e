#include "store/surveys.hpp"

#include "base/text.hpp"
#include "store/columns.hpp"
#include "store/names.hpp"

namespace regraft::store {
namespace {

std::string_view stored_name(SurveyKind kind) {
  return kind == SurveyKind::kMissing ? "missing" : "candidates";
}

std::vector<std::string> stored_clauses(const std::string& text) {
  const std::vector<std::string_view> lines = split_lines(text);
  return {lines.begin(), lines.end()};
}

}  // namespace

void Surveys::save(const std::string& onto, SurveyKind kind, const policy::Survey& survey) {
  database_.execute(R"(
      INSERT INTO surveys (repository_id, onto, kind, tip, trunk, trunk_tip, unlisted, outdated,
                           checked_at, moved_at) VALUES (?, ?, ?, ?, ?, ?, ?, '', ?8, ?8)
      ON CONFLICT DO UPDATE SET tip = ?4, trunk = ?5, trunk_tip = ?6, unlisted = ?7, outdated = '',
                                checked_at = ?8, moved_at = iif(tip = ?4, moved_at, ?8))",
                    repository_id(database_, repo_), onto, stored_name(kind), survey.tip,
                    survey.trunk, survey.trunk_tip, survey.unlisted, now());
  note_tip(onto, survey.tip);
}

std::optional<policy::Survey> Surveys::find(const std::string& onto, SurveyKind kind) {
  Query row = database_.query(
      "SELECT tip, trunk, trunk_tip, unlisted, outdated, checked_at FROM surveys "
      "WHERE (repository_id, onto, kind) = (?, ?, ?)",
      find_repository(database_, repo_), onto, stored_name(kind));
  if (!row.next()) return std::nullopt;
  return policy::Survey{row.commit(0),          row.text(1), row.commit(2),
                        row.as<std::size_t>(3), row.text(4), row.integer(5)};
}

std::vector<Missing> Surveys::missing(const std::string& onto) {
  std::vector<Missing> found;
  Query rows = database_.query(
      "SELECT commit_id, subject, reason, of_commit, evidence, applies FROM missing_commits "
      "WHERE (repository_id, onto) = (?, ?) "
      "ORDER BY reason != MissingReason::kRevert, reason, commit_id",
      find_repository(database_, repo_), onto);
  while (rows.next()) {
    found.push_back({{rows.commit(0), rows.text(1)},
                     rows.as<MissingReason>(2),
                     {rows.commit(3)},
                     rows.text(4),
                     rows.as<bool>(5)});
  }
  return found;
}

void Surveys::save_candidates(const CandidateList& list, const CommitId& tip,
                              const CommitId& trunk_tip) {
  Transaction transaction(database_);
  save(list.onto, SurveyKind::kCandidates, {tip, list.trunk, trunk_tip, list.more});
  const std::int64_t owner = repository_id(database_, repo_);
  database_.execute("DELETE FROM candidates WHERE repository_id = ? AND onto = ?", owner,
                    list.onto);
  int position = 0;
  for (const Candidate& row : list.rows) {
    database_.execute(
        "INSERT INTO candidates (repository_id, onto, position, commit_id, subject, pull_request, "
        "reasons, doubts, applies) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        owner, list.onto, position++, row.commit.id, row.commit.subject, row.pull_request,
        join(row.reasons, "\n"), join(row.doubts, "\n"), row.applies);
  }
  transaction.commit();
}

std::vector<Candidate> Surveys::candidates(const std::string& onto) {
  std::vector<Candidate> found;
  Query rows = database_.query(R"(
      SELECT commit_id, subject, pull_request, reasons, doubts, applies FROM candidates c
      WHERE (repository_id, onto) = (?1, ?2) AND NOT EXISTS (
        SELECT 1 FROM marks WHERE (repository_id, onto, commit_id) = (?1, ?2, c.commit_id))
      ORDER BY position)",
                               find_repository(database_, repo_), onto);
  while (rows.next()) {
    found.push_back({.commit = {rows.commit(0), rows.text(1)},
                     .pull_request = rows.integer(2),
                     .reasons = stored_clauses(rows.text(3)),
                     .doubts = stored_clauses(rows.text(4)),
                     .applies = rows.as<bool>(5)});
  }
  return found;
}

void Surveys::note_tip(const std::string& branch, const CommitId& tip) {
  database_.execute(
      "UPDATE surveys SET outdated = ?2 || ' has moved' WHERE repository_id = ?1 AND outdated = '' "
      "AND (onto = ?2 AND tip != ?3 OR trunk = ?2 AND trunk_tip != ?3)",
      find_repository(database_, repo_), branch, tip);
}

void Surveys::note_changed_mark(const std::string& onto) {
  database_.execute(
      "UPDATE surveys SET outdated = 'a mark has changed' WHERE (repository_id, onto) = (?, ?)",
      find_repository(database_, repo_), onto);
}

std::vector<std::string> Surveys::due(UnixTime moved_since, UnixTime checked_since) {
  return all_texts(
      database_.query("SELECT onto FROM surveys WHERE repository_id = ? GROUP BY onto "
                      "HAVING max(moved_at) >= ? AND sum(outdated = '' AND checked_at >= ?) < 2",
                      find_repository(database_, repo_), moved_since, checked_since));
}

}  // namespace regraft::store
