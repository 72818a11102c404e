// Looking for another CI's results, and telling the policy how they stand.
#pragma once

#include "service/jobs/builds.hpp"
#include "service/jobs/mirror.hpp"
#include "service/reconciler.hpp"

namespace regraft::service {

// For each check that the commit bears on: as its head or a trial merge of that, as its base, or as
// an earlier commit of its branch. For any other commit, nothing is fetched from a CI. A CI's
// outage stays in the fetcher; where it matters, the check awaits the build.
void look_at_results(const CommitId& commit, const config::SiteRepo& repo, BuildFetcher& fetcher,
                     Mirror& mirror, store::Database& database, Reconciler& reconciler);

// Queues a look wherever a lost delivery could matter, or a wait may have run out.
void catch_up_on_results(const std::string& repo, store::Database& database);

}  // namespace regraft::service
