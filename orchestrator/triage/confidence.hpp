// How far a failure rate can be trusted.
#pragma once

#include "model/verification.hpp"

namespace regraft::triage {

struct Interval {
  double low = 0;
  double high = 1;
};

// Wilson's score interval at 95%. Ranking by `low` puts 30 failures in 100 above 1 in 2.
[[nodiscard]] Interval wilson_interval(Tally tally);

}  // namespace regraft::triage
