// In JSON that people's scripts read, what is absent is null.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/json.hpp"
#include "base/time.hpp"

namespace regraft::report {

[[nodiscard]] inline Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

[[nodiscard]] inline Json number_or_null(std::int64_t number) {
  return number == 0 ? Json() : Json(number);
}

[[nodiscard]] inline Json time_or_null(std::optional<UnixTime> time) {
  return time ? Json(format_time(*time)) : Json();
}

template <class T>
[[nodiscard]] Json value_or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class Enum>
[[nodiscard]] Json name_or_null(std::optional<Enum> value) {
  return value ? Json(name_of(*value)) : Json();
}

}  // namespace regraft::report
