#include "store/commit_statuses.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "store/columns.hpp"
#include "store/jobs.hpp"

namespace regraft::store {
namespace {

// In the order of CommitStatus::State. The table's CHECK allows no other.
constexpr std::array<std::string_view, 4> kStatusStateNames = {"pending", "success", "failure",
                                                               "error"};

CommitStatus read_commit_status(const Query& row) {
  const auto state = std::ranges::find(kStatusStateNames, row.text(1)) - kStatusStateNames.begin();
  return {row.text(0), static_cast<CommitStatus::State>(state), row.text(2), row.text(3),
          row.text(4)};
}

}  // namespace

policy::Statuses CommitStatuses::of(const CommitId& commit) {
  policy::Statuses found;
  Query rows = database_.query(R"(
      SELECT context, state, description, url, details FROM commit_statuses
      WHERE (repo, commit_id, +subject) = (?, ?, ?) ORDER BY context)",
                               repo_, commit, subject_);
  while (rows.next()) found.push_back(read_commit_status(rows));
  return found;
}

void CommitStatuses::set(const CommitId& commit, const policy::Statuses& statuses) {
  Transaction transaction(database_);
  std::int64_t changed = 0;
  for (const CommitStatus& status : statuses) {
    changed += database_.execute(R"(
        INSERT INTO commit_statuses (repo, commit_id, context, subject, state, description, url,
                                     details, updated_at)
        VALUES (?, ?, ?, ?, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE
        SET (state, description, url, details, updated_at) = (?5, ?6, ?7, ?8, ?9),
            revision = revision + 1
        WHERE (state, description, url, details) != (?5, ?6, ?7, ?8))",
                                 repo_, commit, status.context, subject_,
                                 kStatusStateNames.at(static_cast<std::size_t>(status.state)),
                                 status.description, status.url, status.details, now());
  }
  if (changed > 0) enqueue(database_, repo_, job::SendStatuses{commit});
  transaction.commit();
}

std::vector<CommitId> CommitStatuses::pending_commits() {
  return all_commits(database_.query(R"(
      SELECT DISTINCT commit_id FROM commit_statuses INDEXED BY statuses_by_subject
      WHERE (repo, subject, state) = (?, ?, 'pending'))",
                                     repo_, subject_));
}

void CommitStatuses::set_current(const std::optional<CommitId>& head) {
  Transaction transaction(database_);
  std::set<CommitId> changed;
  // A commit that no other subject has a status for looks the same afterwards: its revision stays.
  for (Query rows = database_.query(R"(
      UPDATE commit_statuses AS own SET is_current = commit_id IS ?3, revision = revision + EXISTS (
        SELECT 1 FROM commit_statuses
        WHERE (repo, commit_id, context) = (own.repo, own.commit_id, own.context) AND subject != ?2)
      WHERE (repo, subject) = (?1, ?2) AND is_current != (commit_id IS ?3)
      RETURNING commit_id)",
                                    repo_, subject_, head);
       rows.next();) {
    changed.emplace(rows.text(0));
  }
  for (const CommitId& commit : changed) enqueue(database_, repo_, job::SendStatuses{commit});
  transaction.commit();
}

std::vector<UnsentStatuses> unsent_statuses(Database& database, const std::string& repo,
                                            const CommitId& commit) {
  Query rows = database.query(R"(
      SELECT context, state, description, url, details, subject, is_current, total
      FROM (SELECT *, sum(revision) OVER same AS total, max(sent_total) OVER same AS sent
            FROM commit_statuses WHERE (repo, commit_id) = (?, ?)
            WINDOW same AS (PARTITION BY context))
      WHERE total != sent ORDER BY context)",
                              repo, commit);
  std::vector<UnsentStatuses> unsent;
  while (rows.next()) {
    if (unsent.empty() || unsent.back().rivals.front().status.context != rows.text(0)) {
      unsent.push_back({.revision = rows.integer(7)});
    }
    unsent.back().rivals.push_back({rows.text(5), read_commit_status(rows), rows.as<bool>(6)});
  }
  return unsent;
}

void mark_sent(Database& database, const std::string& repo, const CommitId& commit,
               const UnsentStatuses& sent) {
  database.execute(
      "UPDATE commit_statuses SET sent_total = ? WHERE (repo, commit_id, context) = (?, ?, ?)",
      sent.revision, repo, commit, sent.rivals.front().status.context);
}

}  // namespace regraft::store
