// The runners' health, and the Slurm jobs that may need cancelling.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "store/database.hpp"

namespace regraft::store {

inline constexpr int kFaultsToSetAside = 3;

struct RunnerRecord {
  std::string name;
  std::string launcher{};
  std::vector<std::string> labels{};
  int slots = 1;
  std::string host{};
  std::string devices{};  // In words.
  std::optional<UnixTime> seen_at{};
  int faults = 0;  // In a row.
  std::optional<UnixTime> fault_at{};
  std::string problem{};

  [[nodiscard]] bool is_set_aside() const { return faults >= kFaultsToSetAside; }
};

// By name.
[[nodiscard]] std::vector<RunnerRecord> list_runners(Database& database);

// Stores `name` to `slots`, and, where `seen_at` is set, also that, `host` and `devices`.
void save_runner(Database& database, const RunnerRecord& runner);
// These two are for a runner that has been saved.
void add_runner_fault(Database& database, std::string_view name, std::string_view problem);
void clear_runner_faults(Database& database, std::string_view name);

struct SlurmJob {
  std::string name;
  std::vector<std::string> options;
  std::string lock_file;
};

void add_slurm_job(Database& database, const SlurmJob& job);
void remove_slurm_job(Database& database, std::string_view name);
[[nodiscard]] std::vector<SlurmJob> list_slurm_jobs(Database& database);

}  // namespace regraft::store
