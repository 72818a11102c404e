#include "store/jobs.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace regraft::store {
namespace {

constexpr std::array<std::string_view, 8> kJobKindNames = {
    "catch_up", "branch", "pull_request", "command", "backport", "verify", "comment", "statuses"};
constexpr std::array<std::string_view, 6> kJobStateNames = {"waiting", "queued", "running",
                                                            "done",    "failed", "cancelled"};

constexpr std::string_view kSelectJobs =
    "SELECT repo, kind, key, summary, requested_by, pull_request, label, branch, head, base, text, "
    "trusted, id, state, next_state = 'queued', interrupt, run_id, error, failures, not_before, "
    "created_at, updated_at FROM jobs ";

template <class Enum, std::size_t kCount>
std::optional<Enum> by_job_word(const std::array<std::string_view, kCount>& names,
                                std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

Job read_job(const Query& row) {
  const auto kind = by_job_word<JobKind>(kJobKindNames, row.text(1));
  const auto state = parse_job_state(row.text(13));
  if (!kind || !state) throw input_error("job {} has an unknown kind or state", row.integer(12));
  return {.repo = row.text(0),
          .kind = *kind,
          .key = row.text(2),
          .summary = row.text(3),
          .requested_by = row.text(4),
          .pull_request = row.integer(5),
          .label = row.text(6),
          .branch = row.text(7),
          .head = row.commit(8),
          .base = row.commit(9),
          .text = row.text(10),
          .trusted = row.as<bool>(11),
          .id = row.integer(12),
          .state = *state,
          .runs_again = row.as<bool>(14),
          .interrupted = row.as<bool>(15),
          .run = row.is_null(16) ? std::nullopt : std::optional(row.integer(16)),
          .error = row.text(17),
          .failures = row.as<int>(18),
          .not_before = row.integer(19),
          .created_at = row.integer(20),
          .updated_at = row.integer(21)};
}

template <class... Values>
std::vector<Job> select_jobs(Database& database, std::string_view where, const Values&... values) {
  std::vector<Job> jobs;
  Query rows = database.query(fmt::format("{}{}", kSelectJobs, where), values...);
  while (rows.next()) jobs.push_back(read_job(rows));
  return jobs;
}

std::optional<Job> first_job(std::vector<Job> jobs) {
  if (jobs.empty()) return std::nullopt;
  return std::move(jobs.front());
}

std::optional<JobId> insert_job(Database& database, const Job& job, std::string_view on_conflict) {
  return database.integer(
      fmt::format("INSERT INTO jobs (repo, kind, key, summary, requested_by, pull_request, label, "
                  "branch, head, base, text, trusted, state, not_before, created_at, updated_at) "
                  "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'queued', ?13, ?13, ?13) "
                  "ON CONFLICT DO {} RETURNING id",
                  on_conflict),
      job.repo, name_of(job.kind), job.key, job.summary, job.requested_by, job.pull_request,
      job.label, job.branch, job.head, job.base, job.text, job.trusted, now());
}

std::optional<JobId> next_due_job(Database& database, Lane lane) {
  return database.integer(
      "SELECT id FROM jobs AS due WHERE state = 'queued' AND not_before <= ?1 "
      "AND (kind = 'verify') = ?2 AND (?2 OR NOT EXISTS (SELECT 1 FROM jobs INDEXED BY "
      "jobs_by_state WHERE state = 'running' AND repo = due.repo AND kind != 'verify')) "
      "ORDER BY not_before, id LIMIT 1",
      now(), lane == Lane::kVerify);
}

template <class Enum>
std::optional<std::string_view> job_word(std::optional<Enum> value) {
  if (!value) return std::nullopt;
  return name_of(*value);
}

}  // namespace

std::string_view name_of(JobKind kind) { return kJobKindNames.at(static_cast<std::size_t>(kind)); }

std::string_view name_of(JobState state) {
  return kJobStateNames.at(static_cast<std::size_t>(state));
}

std::optional<JobState> parse_job_state(std::string_view name) {
  return by_job_word<JobState>(kJobStateNames, name);
}

JobId enqueue(Database& database, const Job& job, IfRunning if_running) {
  Transaction transaction(database);
  // One that is already queued keeps its place.
  const JobId id =
      insert_job(database, job,
                 "UPDATE SET summary = ?4, requested_by = ?5, pull_request = ?6, label = ?7, "
                 "branch = ?8, head = ?9, base = ?10, text = ?11, trusted = ?12, updated_at = ?13, "
                 "not_before = iif(state = 'queued', min(not_before, ?13), ?13), "
                 "failures = iif(state = 'queued', failures, 0), "
                 "next_state = iif(state = 'running', 'queued', NULL), "
                 "state = iif(state = 'running', 'running', 'queued')")
          .value_or(0);
  if (if_running == IfRunning::kInterrupt) {
    database.execute("UPDATE jobs SET interrupt = 1 WHERE id = ? AND state = 'running'", id);
  }
  transaction.commit();
  return id;
}

void enqueue_once(Database& database, const Job& job) { insert_job(database, job, "NOTHING"); }

bool cancel_job(Database& database, JobId id) {
  return database.execute(
             "UPDATE jobs SET next_state = iif(state = 'running', 'cancelled', NULL), "
             "interrupt = state = 'running', state = iif(state = 'running', state, 'cancelled'), "
             "updated_at = ? WHERE id = ? AND state IN ('waiting', 'queued', 'running')",
             now(), id) > 0;
}

void forget_job(Database& database, JobId id) {
  database.execute("DELETE FROM jobs WHERE id = ?", id);
}

std::optional<Job> claim_job(Database& database, Lane lane) {
  if (!next_due_job(database, lane)) return std::nullopt;  // An idle poll takes no write lock.
  Transaction transaction(database);
  const std::optional<JobId> id = next_due_job(database, lane);
  if (!id) return std::nullopt;
  database.execute("UPDATE jobs SET state = 'running', run_id = NULL, updated_at = ? WHERE id = ?",
                   now(), *id);
  std::optional<Job> job = find_job(database, *id);
  transaction.commit();
  return job;
}

void set_job_run(Database& database, JobId id, std::int64_t run) {
  database.execute("UPDATE jobs SET run_id = ? WHERE id = ?", run, id);
}

void advance_job_base(Database& database, JobId id, const CommitId& verified) {
  database.execute("UPDATE jobs SET base = ?1 WHERE id = ?2 AND head != ?1", verified, id);
}

void finish_job(Database& database, JobId id, const JobEnding& ending) {
  database.execute(
      "UPDATE jobs SET state = coalesce(next_state, ?1), next_state = NULL, interrupt = 0, "
      "error = ?2, failures = iif(?2 = '', 0, failures + 1), "
      "not_before = iif(next_state IS NULL, max(?3, ?4), ?4), updated_at = ?4 "
      "WHERE id = ?5 AND state = 'running'",
      name_of(ending.state), ending.error, ending.not_before, now(), id);
}

std::vector<Job> list_jobs(Database& database, const JobFilter& filter) {
  // Naming only the columns that are asked for lets SQLite use their indexes.
  std::string where = "WHERE 1";
  int position = 0;
  const auto require = [&](bool wanted, std::string_view comparison) {
    ++position;
    if (wanted) where += fmt::format(" AND {} ?{}", comparison, position);
  };
  require(filter.repo.has_value(), "repo =");
  require(filter.kind.has_value(), "kind =");
  require(filter.state.has_value(), "state =");
  require(filter.pull_request.has_value(), "pull_request =");
  require(filter.run.has_value(), "run_id =");
  require(filter.head.has_value(), "head =");
  require(filter.before.has_value(), "id <");
  return select_jobs(database, where + " ORDER BY id DESC LIMIT ?8", filter.repo,
                     job_word(filter.kind), job_word(filter.state), filter.pull_request, filter.run,
                     filter.head, filter.before, filter.limit);
}

std::optional<Job> find_job(Database& database, JobId id) {
  return first_job(select_jobs(database, "WHERE id = ?", id));
}

std::optional<Job> find_job(Database& database, const std::string& repo, JobKind kind,
                            const std::string& key) {
  return first_job(
      select_jobs(database, "WHERE repo = ? AND kind = ? AND key = ?", repo, name_of(kind), key));
}

std::vector<JobCount> count_jobs(Database& database) {
  std::vector<JobCount> counts;
  Query rows = database.query("SELECT kind, state, count(*) FROM jobs GROUP BY kind, state");
  while (rows.next()) counts.push_back({rows.text(0), rows.text(1), rows.integer(2)});
  return counts;
}

void hasten_jobs(Database& database) {
  database.execute(
      "UPDATE jobs SET state = 'queued', not_before = min(not_before, ?) WHERE state = 'queued' "
      "OR state = 'failed' AND kind NOT IN ('command', 'backport', 'verify')",
      now());
}

void prune_jobs(Database& database, UnixTime finished_before) {
  database.execute(
      "DELETE FROM jobs WHERE state IN ('done', 'failed', 'cancelled') AND updated_at < ? "
      "AND kind NOT IN ('command', 'backport', 'verify')",
      finished_before);
}

}  // namespace regraft::store
