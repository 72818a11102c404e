// What a test's attempts in a report add up to, with no base to compare them with.
#pragma once

#include "model/outcome.hpp"

namespace regraft::results {

enum class Standing { kPassed, kFailed, kSkipped, kFlaky };

class Tally {
 public:
  // In the order in which they ran.
  void add(Outcome outcome) {
    if (outcome != Outcome::kPassed && outcome != Outcome::kFailed) return;
    ++runs_;
    last_failed_ = outcome == Outcome::kFailed;
    if (last_failed_) ++failures_;
  }

  [[nodiscard]] int runs() const { return runs_; }
  [[nodiscard]] int failures() const { return failures_; }

  // The last attempt that ran decides: a skip after a failure does not excuse it.
  [[nodiscard]] Standing standing() const {
    if (runs_ == 0) return Standing::kSkipped;
    if (last_failed_) return Standing::kFailed;
    return failures_ > 0 ? Standing::kFlaky : Standing::kPassed;
  }

 private:
  int runs_ = 0;
  int failures_ = 0;
  bool last_failed_ = false;
};

}  // namespace regraft::results
