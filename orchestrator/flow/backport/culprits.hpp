// Finding which of a batch's changes cause its regression, by building parts of its branch and
// rerunning what regressed. policy/batch_culprits.hpp chooses the parts.
#pragma once

#include "flow/verify/verify.hpp"
#include "model/backport.hpp"

namespace regraft::flow {

struct VerifyStep {
  runner::Pool& runners;
  Cancel cancel{};
  VerifyRequest how{};  // Supplies all but the commits and the branches.
};

// `run` found a regression in `batch.commit`, or in its trial merge. The blame goes into the
// batch's items, and is stored. A search that cannot finish says why, and keeps what it knew.
[[nodiscard]] Culprits find_culprits(const Clone& clone, store::LazyDatabase& store,
                                     const VerifyStep& step, Backport& batch,
                                     const Verification& run);

}  // namespace regraft::flow
