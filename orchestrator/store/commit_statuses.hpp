// The statuses that commits should have on the forge. Each change queues the job that sends it.
//
// A forge keeps one status for a commit and a context, but one commit can head several pull
// requests, each compared with another base. So each verification has statuses of its own here,
// and the forge is told the gravest.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/commit_id.hpp"
#include "model/commit_status.hpp"
#include "store/database.hpp"
#include "store/jobs.hpp"

namespace regraft::store {

// Those of one pull request or branch.
class CommitStatuses {
 public:
  CommitStatuses(Database& database, const Job& verify)
      : database_(database), repo_(verify.repo), owner_(verify.key) {}

  void set(const CommitId& commit, const CommitStatus& status);
  [[nodiscard]] std::vector<CommitStatus> of(const CommitId& commit);
  [[nodiscard]] std::vector<CommitId> pending_commits();

  // Those of every other commit now give way to anybody else's. Empty: the pull request is closed.
  void stand_on(const CommitId& head);

 private:
  void send(const CommitId& commit);

  Database& database_;
  std::string repo_;
  std::string owner_;
};

struct UnsentStatus {
  CommitStatus status;
  std::int64_t revision = 0;
};

// For each context that has changed, the gravest status that stands.
[[nodiscard]] std::vector<UnsentStatus> unsent_statuses(Database& database, const std::string& repo,
                                                        const CommitId& commit);
void mark_sent(Database& database, const std::string& repo, const CommitId& commit,
               const UnsentStatus& sent);

}  // namespace regraft::store
