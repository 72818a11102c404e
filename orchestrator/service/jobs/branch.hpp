// Looking at a branch that may have moved, and at a merge queue's.
#pragma once

#include "config/site_repo.hpp"
#include "service/jobs/mirror.hpp"
#include "service/reconciler.hpp"
#include "store/open.hpp"

namespace regraft::service {

// Trunk, a watched branch, or one that a verified pull request goes into.
[[nodiscard]] bool branch_matters(const std::string& branch, const std::string& trunk,
                                  const config::SiteRepo& repo, store::Database& database);

void look_at_branch(const std::string& branch, const config::SiteRepo& repo, Mirror& mirror,
                    store::LazyDatabase& store, Reconciler& reconciler);

// `is_last_try`: a branch that the forge does not serve is taken to be gone, and not to be late.
void look_at_merge_group(const MergeGroup& group, bool is_last_try, const config::SiteRepo& repo,
                         Mirror& mirror, Reconciler& reconciler);

}  // namespace regraft::service
