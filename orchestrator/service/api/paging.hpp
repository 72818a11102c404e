// Lists of the API, a page at a time.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "dashboard/request.hpp"

namespace regraft::service {

inline constexpr int kDefaultPageLimit = 50;
inline constexpr int kMaxPageLimit = 200;

// The parameter `limit`.
[[nodiscard]] inline int page_limit(const dashboard::Url& url, int most = kMaxPageLimit) {
  const std::int64_t limit = url.number("limit").value_or(kDefaultPageLimit);
  if (limit < 1 || limit > most) throw input_error("`limit` is from 1 to {}", most);
  return static_cast<int>(limit);
}

template <class T, class ToJson>
[[nodiscard]] Json array_of(const std::vector<T>& items, ToJson to_json) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(to_json(item));
  return array;
}

// `items` were asked for with one more than `limit`.
template <class T, class ToJson, class CursorAfter>
[[nodiscard]] Json paged(const char* key, std::vector<T> items, int limit, ToJson to_json,
                         CursorAfter cursor) {
  const bool more = dashboard::trim_to_page(items, limit);
  return {
      {key, array_of(items, to_json)},
      {"next_cursor", more ? Json(fmt::format("{}", std::invoke(cursor, items.back()))) : Json()}};
}

}  // namespace regraft::service
