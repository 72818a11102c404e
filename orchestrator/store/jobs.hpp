// The service's queue. A job is known by repository, kind and key, so asking twice makes one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "model/commit_id.hpp"
#include "store/database.hpp"

namespace regraft::store {

using JobId = std::int64_t;

// Stored by name.
enum class JobKind {
  kCatchUp,      // Ask the forge what we missed.
  kBranch,       // Look at `branch`, which may have moved.
  kPullRequest,  // Look at `pull_request`, which may have changed.
  kCommand,      // Obey the comment in `text`.
  kBackport,     // Pick the changes in `text` onto `branch`, and publish them.
  kVerify,       // Compare `head` with `base`, for `pull_request` (at the URL `text`) or `branch`.
  kComment,      // Bring our comment named `text` on `pull_request` up to date.
  kStatuses,     // Bring the statuses of `head` up to date.
};

// A waiting job needs something to happen first: its change has not landed.
enum class JobState { kWaiting, kQueued, kRunning, kDone, kFailed, kCancelled };

[[nodiscard]] std::string_view name_of(JobKind kind);
[[nodiscard]] std::string_view name_of(JobState state);
[[nodiscard]] std::optional<JobState> parse_job_state(std::string_view name);

struct Job {
  std::string repo;
  JobKind kind = JobKind::kCatchUp;
  std::string key{};
  std::string summary{};
  std::string requested_by{};
  std::int64_t pull_request = 0;
  std::string label{};  // The one that asked for a backport.
  std::string branch{};
  CommitId head{};
  CommitId base{};
  std::string text{};
  bool trusted = true;

  // The store fills in the rest.
  JobId id = 0;
  JobState state = JobState::kQueued;
  bool runs_again = false;   // It was asked for again while it ran.
  bool interrupted = false;  // It runs, and should stop.
  std::optional<std::int64_t> run{};
  std::string error{};
  int failures = 0;
  UnixTime not_before = 0;
  UnixTime created_at = 0;
  UnixTime updated_at = 0;
};

enum class IfRunning { kLetFinish, kInterrupt };

// Queues the job with these values, whatever state it was in.
JobId enqueue(Database& database, const Job& job, IfRunning if_running = IfRunning::kLetFinish);
// Does nothing where the job exists, even finished.
void enqueue_once(Database& database, const Job& job);
// False unless it was waiting, queued or running.
bool cancel_job(Database& database, JobId id);
void forget_job(Database& database, JobId id);

// Verifications take long and run side by side. The rest run one at a time for each repository.
enum class Lane { kQuick, kVerify };

// Marks the next job that is due as running.
[[nodiscard]] std::optional<Job> claim_job(Database& database, Lane lane);
void set_job_run(Database& database, JobId id, std::int64_t run);
// If a newer head waits behind the one just verified, it is now compared with that one.
void advance_job_base(Database& database, JobId id, const CommitId& verified);

struct JobEnding {
  JobState state = JobState::kDone;
  std::string error{};  // Counts as a failure unless empty.
  UnixTime not_before = 0;
};

// What was asked of the job while it ran wins over `ending`.
void finish_job(Database& database, JobId id, const JobEnding& ending);

struct JobFilter {
  std::optional<std::string> repo{};
  std::optional<JobKind> kind{};
  std::optional<JobState> state{};
  std::optional<std::int64_t> pull_request{};
  std::optional<std::int64_t> run{};
  std::optional<CommitId> head{};
  std::optional<JobId> before{};
  std::int64_t limit = -1;
};

// Newest first.
[[nodiscard]] std::vector<Job> list_jobs(Database& database, const JobFilter& filter);
[[nodiscard]] std::optional<Job> find_job(Database& database, JobId id);
[[nodiscard]] std::optional<Job> find_job(Database& database, const std::string& repo, JobKind kind,
                                          const std::string& key);

struct JobCount {
  std::string kind;
  std::string state;
  std::int64_t count = 0;
};

[[nodiscard]] std::vector<JobCount> count_jobs(Database& database);

// Makes every queued job due now, and queues again those that failed with nobody to tell.
void hasten_jobs(Database& database);
// Forgets finished jobs whose repetition would do no harm.
void prune_jobs(Database& database, UnixTime finished_before);

}  // namespace regraft::store
