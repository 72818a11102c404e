// Backports that a target had, and has lost by a revert or a reset.
#pragma once

#include <vector>

#include "git/picker.hpp"
#include "store/backports.hpp"

namespace regraft::flow {

// The sources of which nothing is left at `tip`, for a request that has landed or was present. A
// clone that has yet to fetch the merge of its pull request has lost none.
[[nodiscard]] std::vector<CommitId> lost_sources(git::Picker& picker,
                                                 const store::StoredBackport& request,
                                                 const CommitId& tip);

// Whether the target's history since the request names one of its sources, or its pull request.
[[nodiscard]] bool has_left_a_trace(git::Repository& repository,
                                    const store::StoredBackport& request, const CommitId& tip);

}  // namespace regraft::flow
