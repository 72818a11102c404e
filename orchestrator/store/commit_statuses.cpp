#include "store/commit_statuses.hpp"

#include <fmt/core.h>

#include <set>

namespace regraft::store {
namespace {

CommitStatus read_commit_status(const Query& row) {
  return {row.text(0), row.as<CommitStatus::State>(1), row.text(2), row.text(3), row.text(4)};
}

}  // namespace

void CommitStatuses::set(const CommitId& commit, const CommitStatus& status) {
  Transaction transaction(database_);
  const std::int64_t changed = database_.execute(
      R"(
      INSERT INTO commit_statuses (repo, commit_id, context, owner, state, description, url, details)
      VALUES (?, ?, ?, ?, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE
      SET (state, description, url, details, revision) = (?5, ?6, ?7, ?8, revision + 1)
      WHERE (state, description, url, details) != (?5, ?6, ?7, ?8))",
      repo_, commit, status.context, owner_, status.state, status.description, status.url,
      status.details);
  if (changed > 0) send(commit);
  transaction.commit();
}

std::vector<CommitStatus> CommitStatuses::of(const CommitId& commit) {
  std::vector<CommitStatus> found;
  Query rows = database_.query(R"(
      SELECT context, state, description, url, details FROM commit_statuses
      WHERE (repo, commit_id, +owner) = (?, ?, ?) ORDER BY context)",
                               repo_, commit, owner_);
  while (rows.next()) found.push_back(read_commit_status(rows));
  return found;
}

std::vector<CommitId> CommitStatuses::pending_commits() {
  std::vector<CommitId> commits;
  Query rows = database_.query(R"(
      SELECT DISTINCT commit_id FROM commit_statuses INDEXED BY statuses_by_owner
      WHERE (repo, owner, state) = (?, ?, 0))",
                               repo_, owner_);
  while (rows.next()) commits.push_back(rows.commit(0));
  return commits;
}

void CommitStatuses::stand_on(const CommitId& head) {
  Transaction transaction(database_);
  std::set<CommitId> changed;
  // A commit that nobody else has a status for looks the same afterwards, and is not sent again.
  for (Query rows = database_.query(R"(
      UPDATE commit_statuses AS own SET standing = commit_id = ?3, revision = revision + EXISTS (
        SELECT 1 FROM commit_statuses
        WHERE (repo, commit_id, context) = (own.repo, own.commit_id, own.context) AND owner != ?2)
      WHERE (repo, owner) = (?1, ?2) AND standing != (commit_id = ?3)
      RETURNING commit_id)",
                                    repo_, owner_, head);
       rows.next();) {
    changed.insert(rows.commit(0));
  }
  for (const CommitId& commit : changed) send(commit);
  transaction.commit();
}

void CommitStatuses::send(const CommitId& commit) {
  enqueue(database_, {.repo = repo_,
                      .kind = JobKind::kStatuses,
                      .key = commit,
                      .summary = fmt::format("Set the statuses of {}", short_id(commit)),
                      .head = commit});
}

std::vector<UnsentStatus> unsent_statuses(Database& database, const std::string& repo,
                                          const CommitId& commit) {
  // The text lists the states' numbers, the gravest first.
  Query rows = database.query(R"(
      SELECT context, state, iif(rivals > 1, owner || ': ', '') || description, url, details, total
      FROM (SELECT *, sum(standing) OVER same AS rivals, sum(revision) OVER same AS total,
                   max(sent_total) OVER same AS sent,
                   row_number() OVER (same ORDER BY standing DESC, instr('2301', state), owner) AS place
            FROM commit_statuses WHERE (repo, commit_id) = (?, ?)
            WINDOW same AS (PARTITION BY context))
      WHERE place = 1 AND total != sent ORDER BY context)",
                              repo, commit);
  std::vector<UnsentStatus> unsent;
  while (rows.next()) unsent.push_back({read_commit_status(rows), rows.integer(5)});
  return unsent;
}

void mark_sent(Database& database, const std::string& repo, const CommitId& commit,
               const UnsentStatus& sent) {
  database.execute(
      "UPDATE commit_statuses SET sent_total = ? WHERE (repo, commit_id, context) = (?, ?, ?)",
      sent.revision, repo, commit, sent.status.context);
}

}  // namespace regraft::store
