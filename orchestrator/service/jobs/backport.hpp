// Picking a change onto a branch and opening its pull request, once the change has landed.
#pragma once

#include <optional>
#include <set>

#include "config/site_repo.hpp"
#include "service/jobs/mirror.hpp"
#include "service/reconciler.hpp"
#include "store/jobs.hpp"
#include "store/open.hpp"

namespace regraft::service {

// Returns `kWaiting` where the change has not landed, or needs another backport that has not.
[[nodiscard]] store::JobState run_backport(const job::Backport& job, const config::SiteRepo& repo,
                                           forge::Forge& forge, Mirror& mirror,
                                           store::LazyDatabase& store, Reconciler& reconciler);

// Tries again the waiting backports that name one of these pull requests, or else all of them.
void wake_backports(const std::string& repo, const std::optional<std::set<PullNumber>>& numbers,
                    store::Database& database, Reconciler& reconciler);

// Tries again those that wait for another backport to this branch.
void wake_backports_onto(const std::string& repo, const std::string& target,
                         store::Database& database, Reconciler& reconciler);

}  // namespace regraft::service
