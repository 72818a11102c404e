// What maintainers have decided about commits, in the form in which they share it.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/backport.hpp"

namespace regraft {

struct DecisionKey {
  bool is_resolution = false;  // Or a mark.
  std::string onto{};
  CommitId commit{};

  friend auto operator<=>(const DecisionKey&, const DecisionKey&) = default;
};

struct SharedDecision {
  Mark mark = Mark::kPresent;  // These two are a mark's.
  std::string note{};
  CommitId resolution{};  // A commit that can be picked in the other's place.
  std::string by{};
  UnixTime at = 0;

  bool operator==(const SharedDecision&) const = default;
};

using SharedDecisions = std::map<DecisionKey, SharedDecision>;

struct DecisionChange {
  DecisionKey key;
  std::optional<SharedDecision> decision{};  // Unset: the mark is cleared.
};

// Both sides changed one decision, differently.
struct Disagreement {
  DecisionKey key;
  SharedDecision kept;
  std::optional<SharedDecision> overruled{};
};

struct Exchange {
  std::vector<DecisionChange> received{};
  std::vector<DecisionChange> sent{};
  std::vector<Disagreement> disagreements{};
};

}  // namespace regraft
