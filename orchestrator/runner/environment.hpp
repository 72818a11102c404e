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

// The search paths, such as PATH and PYTHONPATH, that lead into the folder `from`, each with the
// same place in `to` put before such an entry.
[[nodiscard]] Environment redirected_search_paths(const Environment& environment,
                                                  const std::string& from, const std::string& to);

}  // namespace regraft::runner
