// Failures that need other tests of their suite, which splitting it could hide.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/verification.hpp"
#include "store/database.hpp"

namespace regraft::store {

struct BatchOnlyRegression {
  std::string test;
  RunId run = 0;
};

// By suite, the latest such regression on the platform that a run with this header may meet again:
// one of its head or its pull request, or one of the platform's last 20 trusted runs.
[[nodiscard]] std::map<std::string, BatchOnlyRegression> batch_only_regressions(
    Database& database, const RunHeader& header, std::string_view platform);

}  // namespace regraft::store
