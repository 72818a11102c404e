// The statuses that each subject gives commits. Each change queues the job that sends them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/job.hpp"
#include "policy/statuses.hpp"
#include "store/database.hpp"

namespace regraft::store {

// Those of one subject.
class CommitStatuses {
 public:
  CommitStatuses(Database& database, std::string repo, const Subject& subject)
      : database_(database), repo_(std::move(repo)), subject_(key_of(subject)) {}

  [[nodiscard]] policy::Statuses of(const CommitId& commit);
  void set(const CommitId& commit, const policy::Statuses& statuses);
  [[nodiscard]] std::vector<CommitId> pending_commits();
  // Marks those of this commit as current, and those of every other as not.
  void set_current(const std::optional<CommitId>& head);

 private:
  Database& database_;
  std::string repo_;
  std::string subject_;
};

// All subjects' statuses for one context of a commit.
struct UnsentStatuses {
  std::vector<policy::SubjectStatus> rivals{};
  std::int64_t revision = 0;
};

// One for each context that has changed since it was sent.
[[nodiscard]] std::vector<UnsentStatuses> unsent_statuses(Database& database,
                                                          const std::string& repo,
                                                          const CommitId& commit);
void mark_sent(Database& database, const std::string& repo, const CommitId& commit,
               const UnsentStatuses& sent);

}  // namespace regraft::store
