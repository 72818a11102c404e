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
  std::vector<Adaptation> adaptations{};
};

// The conflict that a person would resolve next.
struct PlanStop {
  CommitSummary source;
  std::vector<Conflict> conflicts{};
  std::vector<PlanStep> after{};  // The steps that it is picked on top of.
  git::Proposal partial{};        // What adapting made of it, if that was tried.
};

struct BackportPlan {
  Backport result;                // All but its branch, commit, tree and id.
  std::vector<PlanStep> steps{};  // After a conflict, those before it.
  std::optional<PlanStop> stop{};
  store::BatchSettings settings{};  // Of a batch.
};

// What a person has decided about conflicts.
struct Decisions {
  // A resolution made for this very target is used without asking, except for these sources.
  std::set<CommitId> afresh{};
  bool all_afresh = false;  // Or for all but the next.
  std::set<CommitId> resolved{};
  std::set<CommitId> skipped{};
};

// Where a change stands in its batch.
struct PlaceInBatch {
  git::ObjectId tree{};          // What the changes before it give. Empty: the target's.
  std::set<CommitId> taken{};    // Their sources.
  std::set<CommitId> members{};  // All of the batch's commits.
};

// A search budget of zero or less in a batch means no search for prerequisites.
[[nodiscard]] BackportPlan plan_backport(Progress& progress, Target& target,
                                         const NamedChange& named, const BackportRequest& request,
                                         const Decisions& decisions = {},
                                         const PlaceInBatch& place = {});

}  // namespace regraft::flow
