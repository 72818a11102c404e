// Planning a backport onto one target: every merge is made on trees, before any commit is written.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "flow/backport/changes.hpp"
#include "flow/backport/target.hpp"

namespace regraft::flow {

struct PlanStep {
  CommitId source;
  git::ObjectId tree;  // The result of picking it.
};

struct BackportPlan {
  Backport result;                // All but its branch, commit, tree and id.
  std::vector<PlanStep> steps{};  // After a conflict, those before it.
};

// A resolution made for this very target is used without asking. `only_resolved` limits that to
// some sources, so that a person can resolve the others afresh.
[[nodiscard]] BackportPlan plan_backport(
    Progress& progress, Target& target, const NamedChange& named, const BackportRequest& request,
    const std::optional<std::set<CommitId>>& only_resolved = {});

}  // namespace regraft::flow
