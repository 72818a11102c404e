// Watching trunk for reverts and fixes of what has been backported.
#pragma once

#include <string>
#include <vector>

#include "git/history/log.hpp"
#include "service/jobs/mirror.hpp"
#include "store/open.hpp"

namespace regraft::service {

// Each gets a comment of its own on the backport's pull request: an edit would notify nobody.
void tell_of_follow_ups(const std::string& trunk, const std::vector<git::LoggedCommit>& landed,
                        Mirror& mirror, store::LazyDatabase& store);

// Brings the dashboard's list of what the branch lacks up to date.
void refresh_missing(const std::string& branch, Mirror& mirror, store::LazyDatabase& store);

}  // namespace regraft::service
