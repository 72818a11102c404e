// Durations as users write them, and the clocks.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace regraft {

using Duration = std::chrono::milliseconds;
using UnixTime = std::int64_t;  // Seconds since 1970, UTC.

// Whole numbers with units `ms`, `s`, `m`, `h` and `d`: "90s", "1h30m". At most 100 years.
[[nodiscard]] std::optional<Duration> parse_duration(std::string_view text);
// For people: "250ms", "1.5s", "2m05s", "3h10m", "14d".
[[nodiscard]] std::string format_duration(Duration duration);

[[nodiscard]] UnixTime now();
// "2026-01-31T09:05:00Z".
[[nodiscard]] std::string format_time(UnixTime time);

// Time since construction, on a clock that never jumps.
class Stopwatch {
 public:
  [[nodiscard]] Duration elapsed() const {
    return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - start_);
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace regraft
