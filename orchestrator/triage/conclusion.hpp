// From verdicts to the conclusion of a run. It is `passed` only on evidence.
#pragma once

#include "model/verification.hpp"

namespace regraft::triage {

// Sets the conclusion of each platform and of the run, from what the rest of `verification` says.
void conclude(Verification& verification);

}  // namespace regraft::triage
