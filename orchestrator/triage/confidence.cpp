#include "triage/confidence.hpp"

#include <cmath>

namespace regraft::triage {

Interval wilson_interval(Tally tally) {
  if (tally.runs == 0) return {};
  constexpr double kZ = 1.959964;
  const double runs = tally.runs;
  const double rate = tally.failures / runs;
  const double centre = rate + kZ * kZ / (2 * runs);
  const double reach = kZ * std::sqrt(rate * (1 - rate) / runs + kZ * kZ / (4 * runs * runs));
  const double scale = 1 + kZ * kZ / runs;
  return {tally.failures == 0 ? 0 : (centre - reach) / scale,
          tally.passes() == 0 ? 1 : (centre + reach) / scale};
}

}  // namespace regraft::triage
