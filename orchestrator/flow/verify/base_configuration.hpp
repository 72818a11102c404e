// Base is built and run by its own `.regraft.toml`, as a fresh clone of it would be. Under head's,
// a change to a command or a variable would break or thin out both sides alike, and pass.
#pragma once

#include "flow/verify/plan.hpp"

namespace regraft::flow {

// Completes each platform and suite of the plan with what base says of it. Where base says nothing,
// or `--config` was given, head's commands serve both sides.
void add_base_configuration(const Clone& clone, Plan& plan);

}  // namespace regraft::flow
