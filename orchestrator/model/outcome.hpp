// What a test did, and what that adds up to. These numbers are stored: never reuse one.
#pragma once

#include <array>
#include <string_view>

namespace regraft {

// One execution of one test.
enum class Outcome {
  kPassed = 0,
  kFailed = 1,  // Also a crash or time-out while this test ran.
  kSkipped = 2,
  kInfrastructure = 3,  // The runner or device failed: says nothing about the test.
};

enum class Side { kHead = 0, kBase = 1 };

enum class Verdict {
  kPassed = 0,
  kFixed = 1,
  kSkipped = 2,
  kFlaky = 3,
  kPreexisting = 4,
  kRegression = 5,
  kInfrastructure = 6,
  kInconclusive = 7,
};

inline constexpr std::array kVerdicts = {
    Verdict::kPassed,      Verdict::kFixed,      Verdict::kSkipped,        Verdict::kFlaky,
    Verdict::kPreexisting, Verdict::kRegression, Verdict::kInfrastructure, Verdict::kInconclusive};

// Of a whole run.
enum class Conclusion { kPassed = 0, kRegression = 1, kUndecided = 2 };

[[nodiscard]] std::string_view name_of(Outcome outcome);
[[nodiscard]] std::string_view name_of(Side side);
[[nodiscard]] std::string_view name_of(Verdict verdict);
[[nodiscard]] std::string_view name_of(Conclusion conclusion);

}  // namespace regraft
