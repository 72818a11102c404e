// Which of a test's stored attempts still describe base.
#pragma once

#include <string>
#include <vector>

#include "triage/evidence.hpp"

namespace regraft::triage {

// What one earlier run saw of a test, on base or on one of its ancestors.
struct PastRun {
  int passes = 0;
  int skips = 0;
  SignatureCounts failures{};
  bool judged_broken = false;  // That run called the failure a regression, or pre-existing.
  bool at_base = false;        // Not at an ancestor.
  Severity worst{};
};

// `runs` are those of the nearest commits first. A spell in which the test was broken is not
// flakiness: one that has ended cuts off the history, and one that goes on is all of it.
[[nodiscard]] History summarise_history(const std::vector<PastRun>& runs);

}  // namespace regraft::triage
