// The runners' health, and the Slurm jobs that may need cancelling.
#pragma once

#include <mutex>
#include <string_view>
#include <vector>

#include "model/runner_record.hpp"
#include "store/open.hpp"

namespace regraft::store {

// By name.
[[nodiscard]] std::vector<RunnerRecord> list_runners(Database& database);

// Has a connection of its own, so hold no transaction on another across a call.
class StoredRunners : public RunnerRecords {
 public:
  explicit StoredRunners(std::string file) : database_(std::move(file)) {}

  [[nodiscard]] std::vector<RunnerRecord> runners() override;
  void save(const RunnerRecord& runner) override;
  void add_fault(const RunnerRecord& runner, std::string_view problem) override;
  void clear_faults(std::string_view name) override;
  [[nodiscard]] std::vector<SlurmJob> slurm_jobs() override;
  void add_slurm_job(const SlurmJob& job) override;
  void remove_slurm_job(std::string_view name) override;

 private:
  std::mutex mutex_;
  LazyDatabase database_;
};

}  // namespace regraft::store
