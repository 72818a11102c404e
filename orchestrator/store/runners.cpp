#include "store/runners.hpp"

#include "base/text.hpp"

namespace regraft::store {
namespace {

std::vector<std::string> list_column(const Query& row, int column, char separator) {
  const std::string text = row.text(column);
  const auto parts = split(text, separator);
  return {parts.begin(), parts.end()};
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

}  // namespace

std::vector<RunnerRecord> list_runners(Database& database) {
  Query row = database.query(
      "SELECT name, launcher, labels, slots, host, devices, seen_at, faults, fault_at, problem "
      "FROM runners ORDER BY name");
  std::vector<RunnerRecord> runners;
  while (row.next()) {
    runners.push_back({row.text(0), row.text(1), list_column(row, 2, ' '), row.as<int>(3),
                       row.text(4), row.text(5), row.optional_integer(6), row.as<int>(7),
                       row.optional_integer(8), row.text(9)});
  }
  return runners;
}

std::vector<RunnerRecord> StoredRunners::runners() {
  const std::scoped_lock lock(mutex_);
  return list_runners(database_.open());
}

void StoredRunners::save(const RunnerRecord& runner) {
  const std::scoped_lock lock(mutex_);
  save_runner(database_.open(), runner);
}

void StoredRunners::add_fault(const RunnerRecord& runner, std::string_view problem) {
  const std::scoped_lock lock(mutex_);
  Database& database = database_.open();
  Transaction transaction(database);
  save_runner(database, runner);
  database.execute(
      "UPDATE runners SET faults = faults + 1, fault_at = ?, problem = ? WHERE name = ?", now(),
      problem, runner.name);
  transaction.commit();
}

void StoredRunners::clear_faults(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  database_.open().execute(
      "UPDATE runners SET faults = 0, fault_at = NULL, problem = '' WHERE name = ? AND faults > 0",
      name);
}

std::vector<SlurmJob> StoredRunners::slurm_jobs() {
  const std::scoped_lock lock(mutex_);
  Query row = database_.open().query("SELECT name, options, lock_file FROM slurm_jobs");
  std::vector<SlurmJob> jobs;
  while (row.next()) jobs.push_back({row.text(0), list_column(row, 1, '\n'), row.text(2)});
  return jobs;
}

void StoredRunners::add_slurm_job(const SlurmJob& job) {
  const std::scoped_lock lock(mutex_);
  database_.open().execute("INSERT INTO slurm_jobs (name, options, lock_file) VALUES (?, ?, ?)",
                           job.name, join(job.options, "\n"), job.lock_file);
}

void StoredRunners::remove_slurm_job(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  database_.open().execute("DELETE FROM slurm_jobs WHERE name = ?", name);
}

}  // namespace regraft::store
