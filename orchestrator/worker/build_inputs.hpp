// What, besides its files, decides the result of a build.
#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"
#include "config/project.hpp"
#include "model/device.hpp"

namespace regraft::worker {

// Of the commands, the variables that build tools read, the compilers, the system's packages and
// the kind of GPU. Builds ask the machine for that, and a cluster's nodes may share a work folder.
[[nodiscard]] std::string settings_digest(const config::Platform& platform, bool sandbox,
                                          const std::vector<Device>& devices,
                                          Environment environment);

// `prepare` and `build`, followed by the shell scripts of the checkout that they name.
[[nodiscard]] std::string commands_text(const config::Platform& platform, const Path& root);

}  // namespace regraft::worker
