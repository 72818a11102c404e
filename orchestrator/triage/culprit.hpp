// A Bayesian search for the commit at which a test began to fail, or to fail more often.
#pragma once

#include <optional>
#include <vector>

#include "model/verification.hpp"

namespace regraft::triage {

// Seen at the bad end before a search begins, these tell how often a bad commit fails.
inline constexpr int kFailuresToBegin = 5;

// What is known of one commit of a line of them. The first is said to be good, the last bad.
struct Probe {
  Tally tally{};
  bool untestable = false;  // It does not build, or the test says nothing there.
};

struct SearchStep {
  enum class State {
    kSearching,
    kFound,        // One of `candidates`; several where untestable commits hide which.
    kNoDifference  // The good end fails as often as the bad one.
  };
  State state = State::kSearching;
  std::size_t probe = 0;  // While searching: where to run next,
  int runs = 0;           // and how many times at most, stopping at a failure.
  // Positions that together hold nearly all belief, in the line's order. Never the first.
  std::vector<std::size_t> candidates{};
  double confidence = 0;  // That the culprit is among them.
};

// The line has two commits or more, and the test has been seen to fail.
[[nodiscard]] SearchStep next_search_step(const std::vector<Probe>& line);

}  // namespace regraft::triage
