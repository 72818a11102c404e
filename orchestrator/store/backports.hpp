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
// when the commits change; the pull request only when it was undone.
std::int64_t save_backport(Database& database, const std::string& repository,
                           const Backport& backport, const std::string& requested_by);
// Nothing changes unless the record is still at `commit`, which the run is of.
void set_backport_run(Database& database, std::int64_t backport, const CommitId& commit, RunId run);
// The branch of a picked backport has another tip. The run is forgotten unless the commits are the
// same. False, and nothing changes, if the record is no longer as `backport` has it.
bool move_backport(Database& database, const Backport& backport, const CommitId& commit,
                   const CommitId& base);
void set_backport_url(Database& database, std::int64_t backport, const std::string& url);
void set_backport_status(Database& database, std::int64_t backport, BackportStatus status);

[[nodiscard]] std::vector<CommitSummary> load_backport_sources(Database& database, std::int64_t id);

[[nodiscard]] std::vector<BackportItem> load_backport_items(Database& database, std::int64_t id);
void save_backport_items(Database& database, std::int64_t id,
                         const std::vector<BackportItem>& items);

// Every other item's blame is cleared.
void save_blames(Database& database, std::int64_t id, const std::map<CommitId, Blame>& blames);

// What holds for all of a batch's changes, whichever request added them.
struct BatchSettings {
  // Each that a request has named, the latest last. An empty name stands for the default.
  std::vector<std::string> trunks{};
  bool sign_off = false;
};

void save_batch_settings(Database& database, std::int64_t id, const BatchSettings& settings);

struct StoredBackport {
  Backport backport;  // Its id, change, target, status, sources, items, base, branch and commit.
  std::optional<RunId> run{};
  std::optional<Conclusion> conclusion{};  // Once that run has finished.
  std::string url{};
  std::string requested_by{};
  UnixTime updated_at = 0;
  std::int64_t pull_request = 0;  // Its own, once it is published.
  BatchSettings batch{};
  bool is_published = false;  // We have pushed its commit, and it has a pull request.
  std::size_t excused = 0;    // How many of that run's failures are waived or quarantined.
};

// The newest change first, and each change's branches by name.
[[nodiscard]] std::vector<StoredBackport> load_backports(Database& database,
                                                         const std::string& repository);

// Only those whose change's key fits this GLOB.
[[nodiscard]] std::vector<StoredBackport> load_backports(Database& database,
                                                         const std::string& repository,
                                                         const std::string& keys);
[[nodiscard]] std::vector<StoredBackport> load_batches(Database& database,
                                                       const std::string& repository);
[[nodiscard]] std::vector<StoredBackport> backports_onto(Database& database,
                                                         const std::string& repository,
                                                         const std::string& onto);
[[nodiscard]] std::optional<StoredBackport> find_backport(Database& database,
                                                          const std::string& repository,
                                                          const std::string& key,
                                                          const std::string& onto);

struct OpenBranches {
  std::string change;  // Its key.
  std::string onto;
  std::string branch;  // These two are empty while it conflicts.
  CommitId commit;
  RunId run = 0;  // Zero if it has none.
};

// Of the backports that are picked, in conflict or closed. Far cheaper than loading them.
[[nodiscard]] std::vector<OpenBranches> open_branches(Database& database,
                                                      const std::string& repository);

// Each branch that a backport was ever asked for.
[[nodiscard]] std::vector<std::string> backport_targets(Database& database,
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
