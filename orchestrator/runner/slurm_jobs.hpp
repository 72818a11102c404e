// Making sure that no Slurm allocation outlives the session that asked for it. A job keeps its GPUs
// when `srun` is killed, so its name is stored first and it is cancelled by that name.
#pragma once

#include "runner/runner_site.hpp"

namespace regraft::runner {

class SlurmJobGuard {
 public:
  SlurmJobGuard(RunnerSite& site, const config::SiteRunner& runner);
  SlurmJobGuard(const SlurmJobGuard&) = delete;
  SlurmJobGuard& operator=(const SlurmJobGuard&) = delete;
  ~SlurmJobGuard();

  [[nodiscard]] const std::string& name() const { return job_.name; }
  // The job ended by itself, so there is nothing to cancel.
  void mark_ended() { ended_ = true; }

 private:
  RunnerSite& site_;
  SlurmJob job_;
  FileLock lock_;
  bool ended_ = false;
};

// Cancels the jobs whose owners have died. Leasing and probing do this too.
void cancel_orphaned_jobs(RunnerSite& site);

}  // namespace regraft::runner
