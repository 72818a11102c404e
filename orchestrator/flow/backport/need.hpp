// The advice that a backport is probably not needed.
#pragma once

#include <set>

#include "flow/backport/target.hpp"

namespace regraft::flow {

// Sets `not_needed` of a planned backport. `fellows` are the other commits of its batch.
void judge_need(Target& target, const std::set<CommitId>& fellows, Backport& result);

}  // namespace regraft::flow
