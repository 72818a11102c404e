// The program's exit statuses.
#pragma once

#include "base/error.hpp"
#include "model/outcome.hpp"

namespace regraft::cli {

enum class ExitStatus { kFine = 0, kRegression = 1, kBadInput = 2, kConflict = 3, kUndecided = 4 };

// With several targets: the first of bad input, conflict, regression and undecided that applies.
[[nodiscard]] constexpr ExitStatus worse(ExitStatus left, ExitStatus right) {
  for (const ExitStatus status : {ExitStatus::kBadInput, ExitStatus::kConflict,
                                  ExitStatus::kRegression, ExitStatus::kUndecided}) {
    if (left == status || right == status) return status;
  }
  return ExitStatus::kFine;
}

[[nodiscard]] constexpr ExitStatus status_of(Conclusion conclusion) {
  if (conclusion == Conclusion::kPassed) return ExitStatus::kFine;
  return conclusion == Conclusion::kRegression ? ExitStatus::kRegression : ExitStatus::kUndecided;
}

[[nodiscard]] constexpr ExitStatus status_of(Error::Kind kind) {
  return kind == Error::Kind::kInput ? ExitStatus::kBadInput : ExitStatus::kUndecided;
}

}  // namespace regraft::cli
