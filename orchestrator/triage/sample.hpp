// The attempts that one comparison counts, and which of head's were paired with base's.
#pragma once

#include <functional>

#include "triage/evidence.hpp"

namespace regraft::triage {

// Failures in a row may be one bad spell of the machine. So after a failure, head's attempts are
// not `paired` until base has run, nor those in the same setting until base has run in it too.
struct Sample {
  Setting setting = Setting::kAlone;  // In which it grows.
  Tally head{};
  Tally paired{};  // Of head's. Only these can blame it.
  Tally base{};
  Tally history{};
  bool base_is_due = false;  // Head's next attempt would not be paired.
};

// Every attempt of today, in either setting.
[[nodiscard]] Sample whole_sample(const Evidence& evidence);
[[nodiscard]] Sample batch_sample(const Evidence& evidence);
// The attempts of either sample, with only such failures as `counts` picks on head, and no history.
[[nodiscard]] Sample sample_of_failures(const Evidence& evidence, bool batch_only,
                                        const std::function<bool(const Failure&)>& counts);

}  // namespace regraft::triage
