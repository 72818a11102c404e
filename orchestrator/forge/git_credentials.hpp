// Letting git use a forge's token without putting it in an argument, a URL or a file.
#pragma once

#include <functional>
#include <string>

#include "base/process.hpp"
#include "forge/forge.hpp"

namespace regraft::forge {

// The environment for one run of git, with a token that is valid now. Thread-safe.
using GitCredentials = std::function<Environment(GitAccess)>;

// The token goes only to the host of `url`, and only over HTTP. `forge` must outlive the result.
[[nodiscard]] GitCredentials git_credentials(const std::string& url, Forge& forge);

}  // namespace regraft::forge
