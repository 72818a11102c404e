// Which environment variables reach a launcher, a worker and its jobs.
#pragma once

#include <string>
#include <vector>

#include "base/process.hpp"

namespace regraft::runner {

// What compilers, GPU runtimes and locales need, and the variables in `extra`, which may hold `*`.
[[nodiscard]] Environment allow_listed(const Environment& environment,
                                       const std::vector<std::string>& extra);

// Without the variables that match `patterns`.
[[nodiscard]] Environment without(Environment environment,
                                  const std::vector<std::string>& patterns);

}  // namespace regraft::runner
