#include "store/publications.hpp"

namespace regraft::store {

void record_push(Database& database, const std::string& repo, const std::string& branch,
                 const CommitId& commit) {
  database.execute(
      "INSERT INTO pushed_commits (repo, branch, commit_id) VALUES (?, ?, ?) ON CONFLICT DO "
      "NOTHING",
      repo, branch, commit);
}

void forget_push(Database& database, const std::string& repo, const std::string& branch,
                 const CommitId& commit) {
  database.execute("DELETE FROM pushed_commits WHERE (repo, branch, commit_id) = (?, ?, ?)", repo,
                   branch, commit);
}

bool was_pushed(Database& database, const std::string& repo, const std::string& branch,
                const CommitId& commit) {
  return database
      .integer("SELECT 1 FROM pushed_commits WHERE (repo, branch, commit_id) = (?, ?, ?)", repo,
               branch, commit)
      .has_value();
}

void record_publication(Database& database, const std::string& repo, std::int64_t backport,
                        std::int64_t pull_request) {
  database.execute("REPLACE INTO publications (backport_id, repo, pull_request) VALUES (?, ?, ?)",
                   backport, repo, pull_request);
}

std::optional<std::int64_t> backport_of_pull_request(Database& database, const std::string& repo,
                                                     std::int64_t pull_request) {
  return database.integer(
      "SELECT backport_id FROM publications WHERE repo = ? AND pull_request = ?", repo,
      pull_request);
}

std::vector<PublishedBackport> published_backports(Database& database, const std::string& repo) {
  std::vector<PublishedBackport> found;
  Query rows = database.query(R"(
      SELECT publications.pull_request, onto, coalesce(head_commit, onto), changes.pull_request,
             commit_id, subject
      FROM publications JOIN backports ON backports.id = publications.backport_id
      JOIN changes ON changes.id = change_id
      JOIN backport_commits ON backport_commits.backport_id = backports.id
        AND role = CommitRole::kSource
      WHERE repo = ? ORDER BY publications.pull_request, position)",
                              repo);
  while (rows.next()) {
    if (found.empty() || found.back().pull_request != rows.integer(0)) {
      found.push_back({rows.integer(0), rows.text(1), rows.commit(2), rows.integer(3)});
    }
    found.back().sources.push_back({rows.commit(4), rows.text(5)});
  }
  return found;
}

}  // namespace regraft::store
