// A plan's account of each of its commits. No I/O.
#pragma once

#include <map>
#include <set>
#include <string>

#include "flow/backport/plan.hpp"

namespace regraft::flow {

// Fills in the result's items, and sees that what was skipped passes neither for picked nor for
// present. `relands` says which sources stand in for the commits that were named.
void list_items(BackportPlan& plan, const std::set<CommitId>& skipped,
                const std::map<CommitId, CommitId>& relands);

// Why a backport conflicts, and what would help, as a clause.
[[nodiscard]] std::string conflict_reason(const Backport& backport);

}  // namespace regraft::flow
