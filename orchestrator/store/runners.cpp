#include "store/runners.hpp"

#include "base/text.hpp"

namespace regraft::store {
namespace {

std::vector<std::string> list_column(const Query& row, int column, char separator) {
  const std::string text = row.text(column);
  const auto parts = split(text, separator);
  return {parts.begin(), parts.end()};
}

}  // namespace

std::vector<RunnerRecord> list_runners(Database& database) {
  Query row = database.query(
      "SELECT name, launcher, labels, slots, host, devices, seen_at, faults, fault_at, problem "
      "FROM runners ORDER BY name");
  const auto time = [&](int column) {
    return row.is_null(column) ? std::nullopt : std::optional<UnixTime>(row.integer(column));
  };
  std::vector<RunnerRecord> runners;
  while (row.next()) {
    runners.push_back({row.text(0), row.text(1), list_column(row, 2, ' '), row.as<int>(3),
                       row.text(4), row.text(5), time(6), row.as<int>(7), time(8), row.text(9)});
  }
  return runners;
}

void save_runner(Database& database, const RunnerRecord& runner) {
  database.execute(
      "INSERT INTO runners (name, launcher, labels, slots, host, devices, seen_at) "
      "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) "
      "ON CONFLICT (name) DO UPDATE SET launcher = ?2, labels = ?3, slots = ?4, "
      "host = iif(?7 IS NULL, host, ?5), devices = iif(?7 IS NULL, devices, ?6), "
      "seen_at = coalesce(?7, seen_at)",
      runner.name, runner.launcher, join(runner.labels, " "), runner.slots, runner.host,
      runner.devices, runner.seen_at);
}

void add_runner_fault(Database& database, std::string_view name, std::string_view problem) {
  database.execute(
      "UPDATE runners SET faults = faults + 1, fault_at = ?, problem = ? WHERE name = ?", now(),
      problem, name);
}

void clear_runner_faults(Database& database, std::string_view name) {
  database.execute(
      "UPDATE runners SET faults = 0, fault_at = NULL, problem = '' WHERE name = ? AND faults > 0",
      name);
}

void add_slurm_job(Database& database, const SlurmJob& job) {
  database.execute("INSERT INTO slurm_jobs (name, options, lock_file) VALUES (?, ?, ?)", job.name,
                   join(job.options, "\n"), job.lock_file);
}

void remove_slurm_job(Database& database, std::string_view name) {
  database.execute("DELETE FROM slurm_jobs WHERE name = ?", name);
}

std::vector<SlurmJob> list_slurm_jobs(Database& database) {
  std::vector<SlurmJob> jobs;
  for (Query row = database.query("SELECT name, options, lock_file FROM slurm_jobs"); row.next();) {
    jobs.push_back({row.text(0), list_column(row, 1, '\n'), row.text(2)});
  }
  return jobs;
}

}  // namespace regraft::store
