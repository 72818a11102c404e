// The plan for one target, whether the change is a named batch or not.
#pragma once

#include <optional>

#include "base/files.hpp"
#include "flow/backport/plan.hpp"

namespace regraft::flow {

[[nodiscard]] BackportPlan plan_for_target(const Clone& clone, store::LazyDatabase& store,
                                           git::Picker& picker, NamedChange named,
                                           const git::Branch& branch,
                                           const BackportRequest& request,
                                           const Decisions& decisions = {});

// Held from reading a batch to saving it, so that two requests lose neither's changes. Nothing
// where there is no batch.
[[nodiscard]] std::optional<FileLock> lock_batch(git::Repository& repository,
                                                 const std::string& name);

}  // namespace regraft::flow
