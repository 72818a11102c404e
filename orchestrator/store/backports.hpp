// Backports that were asked for, maintainers' marks, and what each branch was last found to lack.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/backport.hpp"
#include "model/verification.hpp"
#include "store/database.hpp"

namespace regraft::store {

enum class CommitRole { kSource = 0, kPrerequisite = 1, kFollowUp = 2, kRevert = 3 };  // Stored.

// Replaces what was known of this change on this branch, and returns its id. The run is forgotten
// when the commits change; the pull request is not.
std::int64_t save_backport(Database& database, const std::string& repository,
                           const Backport& backport, const std::string& requested_by);
void set_backport_run(Database& database, std::int64_t backport, RunId run);
void set_backport_url(Database& database, std::int64_t backport, const std::string& url);
void set_backport_status(Database& database, std::int64_t backport, BackportStatus status);

[[nodiscard]] std::vector<CommitSummary> load_backport_sources(Database& database, std::int64_t id);

struct StoredBackport {
  Backport backport;  // Its id, change, target, status, sources, base, branch and commit.
  std::optional<RunId> run{};
  std::optional<Conclusion> conclusion{};  // Once that run has finished.
  std::string url{};
  std::string requested_by{};
  UnixTime updated_at = 0;
};

// The newest change first, and each change's branches by name.
[[nodiscard]] std::vector<StoredBackport> load_backports(Database& database,
                                                         const std::string& repository);

struct StoredMark {
  Mark mark = Mark::kPresent;
  std::string note{};
  std::string marked_by{};
};

// An unset `mark` removes it. Either way the commit's row from `save_missing` is deleted.
void save_mark(Database& database, const std::string& repository, const std::string& onto,
               const CommitId& commit, const std::optional<StoredMark>& mark);
[[nodiscard]] std::map<CommitId, StoredMark> load_marks(Database& database,
                                                        const std::string& repository,
                                                        const std::string& onto);

// Replaces the branch's rows.
void save_missing(Database& database, const std::string& repository, const std::string& onto,
                  const std::vector<Missing>& rows);

}  // namespace regraft::store
