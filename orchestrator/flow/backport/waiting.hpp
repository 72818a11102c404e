// Whether a conflict will go once other backports to the same branch have landed.
#pragma once

#include <vector>

#include "flow/backport/plan.hpp"

namespace regraft::flow {

// The open backports that one which conflicts on `tree` needs first: all of its prerequisites
// are theirs, or it applies on top of their branches. None where waiting would not help.
[[nodiscard]] std::vector<OpenBackport> awaited_backports(Target& target, const git::ObjectId& tree,
                                                          const Backport& backport);

}  // namespace regraft::flow
