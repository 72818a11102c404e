#include "base/time.hpp"

#include <fmt/core.h>

#include <ctime>

#include "base/text.hpp"

namespace regraft {
namespace {

constexpr std::int64_t kSecond = 1000;
constexpr std::int64_t kMinute = 60 * kSecond;
constexpr std::int64_t kHour = 60 * kMinute;
constexpr std::int64_t kDay = 24 * kHour;
constexpr std::int64_t kLongestDuration = 36'525 * kDay;

std::optional<std::int64_t> unit_length(std::string_view unit) {
  if (unit == "ms") return 1;
  if (unit == "s") return kSecond;
  if (unit == "m") return kMinute;
  if (unit == "h") return kHour;
  if (unit == "d") return kDay;
  return std::nullopt;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  text = trim(text);
  if (text.empty()) return std::nullopt;
  std::int64_t total = 0;
  while (!text.empty()) {
    const std::string_view number = text.substr(0, text.find_first_not_of(kDigits));
    text.remove_prefix(number.size());
    const std::string_view unit = text.substr(0, text.find_first_of(kDigits));
    text.remove_prefix(unit.size());
    const auto count = parse_integer(number);
    const auto length = unit_length(trim(unit));
    if (!count || !length || *count > (kLongestDuration - total) / *length) return std::nullopt;
    total += *count * *length;
  }
  return Duration(total);
}

std::string format_duration(Duration duration) {
  const std::int64_t ms = duration.count();
  const auto in_two_units = [ms](std::int64_t large, char large_name, std::int64_t small,
                                 char small_name) {
    const std::int64_t rest = ms % large / small;
    if (rest == 0) return fmt::format("{}{}", ms / large, large_name);
    return fmt::format("{}{}{:02}{}", ms / large, large_name, rest, small_name);
  };
  if (ms < kSecond) return fmt::format("{}ms", ms);
  if (ms < kMinute) {
    const std::int64_t tenths = ms % kSecond / 100;
    if (tenths == 0) return fmt::format("{}s", ms / kSecond);
    return fmt::format("{}.{}s", ms / kSecond, tenths);
  }
  if (ms < kHour) return in_two_units(kMinute, 'm', kSecond, 's');
  if (ms < kDay) return in_two_units(kHour, 'h', kMinute, 'm');
  return in_two_units(kDay, 'd', kHour, 'h');
}

UnixTime now() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

std::string format_time(UnixTime time) {
  const std::time_t seconds = time;
  std::tm parts{};
  if (gmtime_r(&seconds, &parts) == nullptr) return std::to_string(time);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", parts.tm_year + 1900L,
                     parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

}  // namespace regraft
