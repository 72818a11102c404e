// The far end of a runner's pipe. runner/messages.hpp has the conversation.
#pragma once

#include "base/cancel.hpp"

namespace regraft::worker {

// Serves one session on standard input and output. False if it ended in a fault.
[[nodiscard]] bool serve(const Cancel& cancel);

}  // namespace regraft::worker
