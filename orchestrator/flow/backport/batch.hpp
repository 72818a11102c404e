// Planning a named batch: each of its changes is planned as a backport of its own, on top of those
// before it. One that does not apply is set aside whole, and the rest go on.
#pragma once

#include "flow/backport/members.hpp"
#include "flow/backport/plan.hpp"

namespace regraft::flow {

// The plan's stop is the first conflict among the chosen members, else the first of all.
[[nodiscard]] BackportPlan plan_batch(Progress& progress, Target& target, const NamedChange& named,
                                      Members members, const BackportRequest& request,
                                      Decisions decisions);

}  // namespace regraft::flow
