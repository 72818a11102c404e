// Seeing a pull request through: assigning a backport, telling its author of trouble, showing the
// release managers' status, merging it and deleting its branch. policy/finishing decides.
#pragma once

#include <string>

#include "config/site_repo.hpp"
#include "service/jobs/builds.hpp"
#include "service/jobs/mirror.hpp"
#include "service/reconciler.hpp"
#include "store/open.hpp"

namespace regraft::service {

void run_finish(const job::Finish& job, const config::SiteRepo& repo, forge::Forge& forge,
                BuildFetcher& fetcher, Mirror& mirror, store::LazyDatabase& store,
                Reconciler& reconciler);

// A merge queue waits for the same checks that its pull requests need.
void show_group_gate(const MergeGroup& group, const config::SiteRepo& repo, forge::Forge& forge,
                     store::Database& database);

// Each of these queues job::Finish. This one, if the pull request can have any use for it.
void queue_finishing(const forge::PullRequest& pull, const config::SiteRepo& repo,
                     store::Database& database);
// For the backports that this commit heads.
void queue_finishing_at(const CommitId& head, const config::SiteRepo& repo,
                        store::Database& database);
// For each open backport that may wait for what no webhook tells us: another program's check, say.
void queue_waiting_finishings(const config::SiteRepo& repo, store::Database& database);

}  // namespace regraft::service
