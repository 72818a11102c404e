// What, besides its files, decides the result of a build.
#pragma once

#include <string>

#include "base/files.hpp"
#include "config/project.hpp"
#include "worker/side.hpp"

namespace regraft::worker {

// Of the commands, the variables that they, their scripts or build tools read, the compilers, the
// system's packages and the kind of GPU. Builds ask the machine for that, and a cluster's nodes may
// share a work folder.
[[nodiscard]] std::string settings_digest(const SideContext& context,
                                          const config::Platform& platform, const Listing& listing);

// `prepare` and `build`, followed by the shell scripts of the checkout that they name.
[[nodiscard]] std::string commands_text(const config::Platform& platform, const Path& root);

}  // namespace regraft::worker
