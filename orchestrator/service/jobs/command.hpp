// Obeying a comment, or a check's "Re-run" button. Neither fetches anything. What each does is
// stored together with the end of its job, so that a crash cannot have it obeyed twice.
#pragma once

#include "config/site_repo.hpp"
#include "forge/forge.hpp"
#include "service/reconciler.hpp"
#include "store/jobs.hpp"
#include "store/open.hpp"

namespace regraft::service {

// Asks the forge whether its author may, and obeys all of its commands or none.
void obey_comment(store::JobId id, const CommentPosted& comment, const config::SiteRepo& repo,
                  forge::Forge& forge, store::LazyDatabase& store, Reconciler& reconciler);

void obey_rerun_button(store::JobId id, const job::Rerun& rerun, const config::SiteRepo& repo,
                       forge::Forge& forge, store::Database& database, Reconciler& reconciler);

}  // namespace regraft::service
