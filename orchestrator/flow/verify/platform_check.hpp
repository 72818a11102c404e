// One platform's share of a verification: lease, build, test, judge, and store the verdicts.
#pragma once

#include <set>
#include <string>

#include "flow/verify/plan.hpp"

namespace regraft::flow {

// A runner that fails is replaced this many times. Both sides are then compared afresh.
inline constexpr int kMaxMoves = 2;

struct PlatformFindings {
  bool tested = false;                  // Some test passed or failed, or a build broke.
  std::set<std::string> named_tests{};  // Those of the plan's that this platform has.
};

// `history` are the commits whose stored results may speak for base.
[[nodiscard]] PlatformFindings check_platform(const git::Repository& repository,
                                              store::Database& database, Progress& progress,
                                              const Cancel& cancel, runner::Pool& runners,
                                              RunId run, const Plan& plan, const PlatformPlan& part,
                                              const std::vector<CommitId>& history);

}  // namespace regraft::flow
