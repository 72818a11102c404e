// What the service does for a named batch beyond any backport: its tracker issue, the table on its
// pull request, and the search for its culprits.
#pragma once

#include <string>

#include "runner/pool.hpp"
#include "service/jobs/mirror.hpp"
#include "service/reconciler.hpp"
#include "store/open.hpp"

namespace regraft::service {

// Brings the outbox up to date with the repository's batches. Nothing is queued for one that is
// shown as it stands, so this may follow any job.
void show_batches(store::Database& database, const std::string& repo,
                  const std::string& public_url);

void send_tracker(const job::SendTracker& job, forge::Forge& forge, store::Database& database);

// Where the pull request is a batch's: a regression queues the search, and a pass clears all blame.
void note_batch_verdict(const PullRequestHead& pull, const Verification& run,
                        const std::string& repo, store::Database& database, Reconciler& reconciler);

void run_culprit_search(const job::FindCulprits& job, Mirror& mirror, store::LazyDatabase& store,
                        runner::Pool& runners, const Cancel& cancel);

}  // namespace regraft::service
