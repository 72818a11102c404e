// Making clean builds cheap with ccache, where the runner has it.
#pragma once

#include <string>

#include "base/files.hpp"
#include "base/process.hpp"

namespace regraft::worker {

// Empty where the environment's PATH has no such program.
[[nodiscard]] Path find_on_path(const std::string& name, const Environment& environment);

// The variables that send a build's compilers through ccache. It fills `links`, a folder that must
// last as long as the build's outputs, with links named after the compilers.
[[nodiscard]] Environment use_compiler_cache(const Path& links, const Environment& environment);

}  // namespace regraft::worker
