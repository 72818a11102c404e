#include "store/branch_line.hpp"

#include "store/columns.hpp"

namespace regraft::store {

std::int64_t BranchLine::id() {
  return database_
      .integer("SELECT id FROM branches WHERE repository_id = ? AND name = ?", repository_, branch_)
      .value_or(0);
}

CommitId BranchLine::tip() {
  Query row = database_.query("SELECT tip FROM branches WHERE id = ?", id());
  return row.next() ? row.commit(0) : CommitId();
}

bool BranchLine::holds(const CommitId& commit) {
  return database_.integer(
             "SELECT is_on_branch FROM branch_commits WHERE branch_id = ? AND commit_id = ?", id(),
             commit) == 1;
}

bool BranchLine::has_placed(const CommitId& commit) {
  return database_
      .integer("SELECT 1 FROM branch_commits WHERE branch_id = ? AND commit_id = ?", id(), commit)
      .has_value();
}

std::vector<CommitId> BranchLine::commits() {
  return all_commits(
      database_.query("SELECT commit_id FROM branch_commits WHERE branch_id = ? AND is_on_branch"
                      " ORDER BY position DESC",
                      id()));
}

std::vector<CommitId> BranchLine::tested_commits() {
  return all_commits(database_.query(R"(
      SELECT DISTINCT head FROM runs INDEXED BY runs_by_branch
      WHERE repository_id = ? AND branch = ?)",
                                     repository_, branch_));
}

void BranchLine::add(std::span<const CommitId> commits, policy::Position position) {
  database_.execute(R"(
      INSERT INTO branches (repository_id, name, tip) VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET tip = excluded.tip)",
                    repository_, branch_, commits.front());
  const std::int64_t branch = id();
  for (const CommitId& commit : commits) {
    database_.execute("REPLACE INTO branch_commits VALUES (?, ?, 1, ?)", branch, commit,
                      position--);
  }
}

void BranchLine::extend(std::span<const CommitId> commits) {
  if (commits.empty()) return;
  const auto last = database_.integer(
      "SELECT position FROM branch_commits WHERE branch_id = ? AND commit_id = ?", id(), tip());
  add(commits, last.value() + std::ssize(commits));
}

void BranchLine::replace(std::span<const CommitId> commits, policy::Position position,
                         const std::optional<std::pair<CommitId, policy::Position>>& fork) {
  if (fork) {
    database_.execute(R"(
        UPDATE branch_commits SET is_on_branch = 0, position = ?3
        WHERE branch_id = ?1
          AND position > ifnull((SELECT position FROM branch_commits
                                 WHERE branch_id = ?1 AND commit_id = ?2), 0)
          AND EXISTS (SELECT 1 FROM runs WHERE repository_id = ?4 AND head = commit_id))",
                      id(), fork->first, fork->second, repository_);
  }
  database_.execute("DELETE FROM branch_commits WHERE branch_id = ? AND (is_on_branch OR ?)", id(),
                    !fork.has_value());
  add(commits, position);
}

void BranchLine::set_apart(const CommitId& commit) {
  database_.execute("INSERT OR IGNORE INTO branch_commits VALUES (?, ?, 0, NULL)", id(), commit);
}

}  // namespace regraft::store
