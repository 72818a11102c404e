// Turning plans into branches and records. A person's commits are never overwritten.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "flow/backport/plan.hpp"

namespace regraft::flow {

// One commit for each step, on top of `base`. Returns the last, or `base`.
[[nodiscard]] CommitId write_steps(git::Repository& repository, const CommitId& base,
                                   std::span<const PlanStep> steps, bool sign_off);

// A branch that is in the way is an input error, and then none is moved.
[[nodiscard]] std::vector<Backport> finish_backports(const Clone& clone, store::LazyDatabase& store,
                                                     std::vector<BackportPlan> plans,
                                                     const BackportRequest& request);

}  // namespace regraft::flow
