// Wiring: hands each kind of job the few things that it works with. Any job may be killed at any
// point, and run again from its start.
#pragma once

#include "config/site_repo.hpp"
#include "forge/forge.hpp"
#include "service/reconciler.hpp"
#include "service/workspace.hpp"
#include "store/jobs.hpp"

namespace regraft::service {

// Returns the state that the job ends in, or throws. `workspace` is on the repository's mirror.
[[nodiscard]] store::JobState run_job(const store::Job& job, const config::SiteRepo& repo,
                                      forge::Forge& forge, Workspace& workspace);

// Tells whoever waits for the job that it threw, or was cut short.
void report_failure(const store::Job& job, const store::JobEnding& ending, Reconciler& reconciler);

}  // namespace regraft::service
