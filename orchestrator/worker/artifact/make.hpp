// Building for other runners: the worker's half of Session::make_artifact.
#pragma once

#include "worker/side.hpp"

namespace regraft::worker {

// Asks the coordinator for artifacts of these files and settings. Where none was made by the
// programs that this machine has, it builds one and sends what the coordinator lacks of it.
[[nodiscard]] runner::Made make_artifact(const SideContext& context,
                                         const runner::BuildRequest& order, const TextSink& output);

}  // namespace regraft::worker
