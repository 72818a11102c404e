// The runners' health, and the Slurm jobs that may need cancelling.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace regraft {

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

struct SlurmJob {
  std::string name;
  std::vector<std::string> options;
  std::string lock_file;
};

// Where those are kept between processes. Thread-safe.
class RunnerRecords {
 public:
  virtual ~RunnerRecords() = default;

  [[nodiscard]] virtual std::vector<RunnerRecord> runners() = 0;
  // Stores `name` to `slots`, and, where `seen_at` is set, also that, `host` and `devices`.
  virtual void save(const RunnerRecord& runner) = 0;
  // Saves the runner too.
  virtual void add_fault(const RunnerRecord& runner, std::string_view problem) = 0;
  virtual void clear_faults(std::string_view name) = 0;

  [[nodiscard]] virtual std::vector<SlurmJob> slurm_jobs() = 0;
  virtual void add_slurm_job(const SlurmJob& job) = 0;
  virtual void remove_slurm_job(std::string_view name) = 0;
};

}  // namespace regraft
