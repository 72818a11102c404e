// The command that yields a pipe to a runner's worker.
#pragma once

#include <string>
#include <vector>

#include "base/process.hpp"
#include "config/site_runner.hpp"

namespace regraft::runner {

struct Launch {
  std::vector<ProcessSpec> attempts{};  // Each is tried if the one before finds no program.
  Duration start_timeout{};
};

struct LaunchContext {
  std::string own_program{};
  Environment environment{};  // Ours, without the site's secrets.
  bool restricted = false;
  std::string job_name{};  // For Slurm.
};

[[nodiscard]] Launch plan_launch(const config::SiteRunner& runner, const LaunchContext& context);

// "local", "ssh", "slurm" or "command".
[[nodiscard]] std::string_view launcher_name(const config::SiteRunner& runner);

// Frees a Slurm allocation, queued or running. False if Slurm could not be told.
[[nodiscard]] bool cancel_slurm_job(const std::string& job_name,
                                    const std::vector<std::string>& srun_options);

}  // namespace regraft::runner
