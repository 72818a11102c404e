// One platform's share of a verification: lease, build, test, judge, and store the verdicts.
#pragma once

#include <vector>

#include "flow/verify/plan.hpp"
#include "flow/verify/platform_verdicts.hpp"

namespace regraft::flow {

// A runner that fails is replaced this many times. Both sides are then compared afresh.
inline constexpr int kMaxMoves = 2;

// `history` are the commits whose stored results may speak for base.
[[nodiscard]] PlatformFindings check_platform(const git::Repository& repository,
                                              store::Database& database, Progress& progress,
                                              const Cancel& cancel, runner::Pool& runners,
                                              RunId run, const Plan& plan, const PlatformPlan& part,
                                              const std::vector<CommitId>& history);

}  // namespace regraft::flow
