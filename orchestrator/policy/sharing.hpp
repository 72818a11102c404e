// Merging a clone's marks and resolutions with the remote's.
#pragma once

#include "model/decision.hpp"

namespace regraft::policy {

// `base` is what the remote held when the two were last merged. What only one side has changed
// since goes to the other. Where both have, the later decision stands, and any stands over a
// clearing. A resolution is never removed.
[[nodiscard]] Exchange merge_decisions(const SharedDecisions& base, const SharedDecisions& ours,
                                       const SharedDecisions& theirs);

}  // namespace regraft::policy
