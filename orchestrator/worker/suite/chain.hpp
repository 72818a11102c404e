// `a && b`, and `set -e`, stop at the first program with a failing test, which would hide the rest.
#pragma once

#include <string>

#include "base/files.hpp"

namespace regraft::worker {

// The script, made to go on after a step that failed and wrote a report: that was a test program,
// and not a step that the later ones need. It still ends with a bad status. Reports are the .xml
// and .json files in `scratch`; after each step report.xml is also kept as N.step, since the next
// may replace it. A script that is no plain list is returned as it is.
[[nodiscard]] std::string going_on_after_failures(const std::string& script, const Path& scratch);

}  // namespace regraft::worker
