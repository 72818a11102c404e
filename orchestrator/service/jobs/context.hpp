// What a job works with, and the code for each kind of job. Any of them may be killed at any
// point and run again from its start.
#pragma once

#include <string>

#include "config/site_repo.hpp"
#include "forge/forge.hpp"
#include "service/jobs/mirror.hpp"
#include "service/workspace.hpp"
#include "store/following.hpp"
#include "store/jobs.hpp"
#include "store/outbox.hpp"

namespace regraft::service {

struct JobContext {
  const store::Job& job;  // As it was when claimed.
  const config::SiteRepo& repo;
  forge::Forge& forge;
  Workspace& workspace;  // On the repository's mirror.
  store::Database& database;
  Mirror mirror{workspace.repository(), forge, workspace.progress()};
  store::Outbox outbox{database, repo.name};
  store::Following following{database, repo.name};
};

// Each returns the state that the job ends in, or throws.
[[nodiscard]] store::JobState run_catch_up(JobContext& context);
[[nodiscard]] store::JobState run_branch(JobContext& context);
[[nodiscard]] store::JobState run_pull_request(JobContext& context);
[[nodiscard]] store::JobState run_command(JobContext& context);
[[nodiscard]] store::JobState run_backport(JobContext& context);
[[nodiscard]] store::JobState run_verify(JobContext& context);
[[nodiscard]] store::JobState run_comment(JobContext& context);
[[nodiscard]] store::JobState run_statuses(JobContext& context);

}  // namespace regraft::service
