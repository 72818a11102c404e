// A release's changes, each traced to where it came from.
#pragma once

#include <string>

#include "flow/clone/clone.hpp"
#include "model/release.hpp"

namespace regraft::flow {

// `range` is "A..B". `trunk` is as for a backport; with none, only the messages are read.
[[nodiscard]] ReleaseNotes release_notes(const Clone& clone, const std::string& range,
                                         const std::string& trunk);

}  // namespace regraft::flow
