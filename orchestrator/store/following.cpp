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

}  // namespace regraft::store
