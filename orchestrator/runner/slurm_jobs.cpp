#include "runner/slurm_jobs.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"

namespace regraft::runner {
namespace {

SlurmJob new_slurm_job(const RunnerSite& site, const config::SiteRunner& runner) {
  const std::string name = "regraft-" + random_hex(8);
  return {name, runner.slurm.value_or(std::vector<std::string>()),
          site.state_dir() / "locks" / name};
}

// The row stays, for the next try, if Slurm cannot be told.
void cancel_and_forget(RunnerSite& site, const SlurmJob& job, bool has_ended) {
  if (!has_ended && !cancel_slurm_job(job.name, job.options)) {
    site.progress().warn(
        fmt::format("could not run `scancel --name={}`; the next run tries again", job.name));
    return;
  }
  site.update_records([&](RunnerRecords& records) { records.remove_slurm_job(job.name); });
  std::error_code ignored;
  std::filesystem::remove(job.lock_file, ignored);
}

}  // namespace

SlurmJobGuard::SlurmJobGuard(RunnerSite& site, const config::SiteRunner& runner)
    : site_(site), job_(new_slurm_job(site, runner)), lock_(FileLock::acquire(job_.lock_file)) {
  site_.records().add_slurm_job(job_);
}

SlurmJobGuard::~SlurmJobGuard() { cancel_and_forget(site_, job_, ended_); }

void cancel_orphaned_jobs(RunnerSite& site) {
  for (const SlurmJob& job : site.records().slurm_jobs()) {
    if (const auto lock = FileLock::try_acquire(job.lock_file)) cancel_and_forget(site, job, false);
  }
}

}  // namespace regraft::runner
