#include "store/following.hpp"

namespace regraft::store {

void Following::begin() {
  database_.execute("INSERT INTO followed_repos (repo, since) VALUES (?, ?) ON CONFLICT DO NOTHING",
                    repo_, now());
}

UnixTime Following::since() {
  return database_.integer("SELECT since FROM followed_repos WHERE repo = ?", repo_)
      .value_or(now());
}

std::optional<UnixTime> Following::caught_up_at() {
  return database_.integer("SELECT caught_up_at FROM followed_repos WHERE repo = ?", repo_);
}

void Following::set_caught_up_at(UnixTime time) {
  database_.execute("UPDATE followed_repos SET caught_up_at = ? WHERE repo = ?", time, repo_);
}

std::map<std::string, CommitId> Following::tips() {
  std::map<std::string, CommitId> found;
  Query rows = database_.query("SELECT branch, tip FROM followed_branches WHERE repo = ?", repo_);
  while (rows.next()) found[rows.text(0)] = rows.commit(1);
  return found;
}

void Following::set_tip(const std::string& branch, const CommitId& tip) {
  database_.execute("REPLACE INTO followed_branches (repo, branch, tip) VALUES (?, ?, ?)", repo_,
                    branch, tip);
}

void Following::forget_branch(const std::string& branch) {
  database_.execute("DELETE FROM followed_branches WHERE repo = ? AND branch = ?", repo_, branch);
}

bool Following::follow(std::int64_t pull_request, const std::string& base_branch) {
  return database_.execute(
             "INSERT INTO followed_pull_requests (repo, number, base_branch) VALUES (?, ?, ?3) "
             "ON CONFLICT DO UPDATE SET base_branch = ?3 WHERE base_branch != ?3",
             repo_, pull_request, base_branch) > 0;
}

bool Following::is_followed(std::int64_t pull_request) {
  return database_
      .integer("SELECT 1 FROM followed_pull_requests WHERE repo = ? AND number = ?", repo_,
               pull_request)
      .has_value();
}

void Following::forget_pull_request(std::int64_t pull_request) {
  database_.execute("DELETE FROM followed_pull_requests WHERE repo = ? AND number = ?", repo_,
                    pull_request);
}

std::vector<std::int64_t> Following::pull_requests_into(const std::string& branch) {
  std::vector<std::int64_t> numbers;
  Query rows = database_.query(
      "SELECT number FROM followed_pull_requests WHERE repo = ? AND base_branch = ?", repo_,
      branch);
  while (rows.next()) numbers.push_back(rows.integer(0));
  return numbers;
}

void Following::approve(std::int64_t pull_request, const CommitId& commit) {
  database_.execute("UPDATE followed_pull_requests SET approved = ? WHERE repo = ? AND number = ?",
                    commit, repo_, pull_request);
}

bool Following::is_approved(std::int64_t pull_request, const CommitId& commit) {
  return database_
      .integer(
          "SELECT 1 FROM followed_pull_requests WHERE (repo, number, approved) = (?, ?, ?) "
          "AND approved != ''",
          repo_, pull_request, commit)
      .has_value();
}

}  // namespace regraft::store
