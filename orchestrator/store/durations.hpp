// How long things took lately on a platform, in the repository of the run that asks.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/time.hpp"
#include "model/verification.hpp"
#include "store/database.hpp"

namespace regraft::store {

// The mean of each test's passes and skips on head, in the last few trusted runs of the suite.
[[nodiscard]] std::vector<std::pair<std::string, Duration>> test_durations(
    Database& database, RunId run, std::string_view platform, std::string_view suite);

// Of the last build that was really made, in this run or an earlier one.
[[nodiscard]] std::optional<Duration> last_build_time(Database& database, RunId run,
                                                      std::string_view platform);

}  // namespace regraft::store
