// Which changes of a batch cause its regression. Each trial is a build, so few are made: one
// culprit among n changes takes about log2(n) + 2, and a pair about twice that.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <vector>

namespace regraft::policy {

using ChangeSet = std::set<std::size_t>;  // Places in the batch.

enum class TrialResult {
  kPasses,
  kFails,    // In a way that the whole batch did.
  kUnknown,  // It does not build, say.
};

struct CulpritQuestion {
  std::size_t count = 0;
  bool whole_fails = true;  // Otherwise that is tried first.
  ChangeSet likely{};       // Tried first, if they are few.
  // Those of these changes that apply when picked in order. Costs no build.
  std::function<ChangeSet(const ChangeSet&)> applying{};
  // Only asked of sets that apply, and once of each.
  std::function<TrialResult(const ChangeSet&)> attempt{};
};

struct CulpritGroup {
  ChangeSet blamed;   // One change, or several that fail only together.
  ChangeSet witness;  // With what they need in order to apply and build: this was seen to fail.
};

struct CulpritAnswer {
  std::vector<CulpritGroup> groups{};
  ChangeSet suspects{};      // A further cause lies among these.
  bool rest_passes = false;  // Without the last change of each group.
};

[[nodiscard]] CulpritAnswer find_culprits(const CulpritQuestion& question);

}  // namespace regraft::policy
