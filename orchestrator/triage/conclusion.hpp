// From verdicts to the conclusion of a run. It is `passed` only on evidence.
#pragma once

#include "model/verification.hpp"

namespace regraft::triage {

// Sets the conclusion of each platform and of the run, from what the rest of `verification` says.
void conclude(Verification& verification);

// Whether a quarantine lets this verdict through. It covers a doubt about a test that fails on
// both sides, and never a sign that head is worse or a result that is missing.
[[nodiscard]] bool quarantine_excuses(const TestVerdict& test);

}  // namespace regraft::triage
