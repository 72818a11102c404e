// The read-only lists and items of /api/v1, from the queries that fill the pages.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "dashboard/request.hpp"

namespace regraft::dashboard {

inline constexpr int kDefaultPageLimit = 50;
inline constexpr int kMaxPageLimit = 200;

// The parameter `limit` of a list.
[[nodiscard]] int page_limit(const Url& url, int most = kMaxPageLimit);

struct ApiRoute {
  std::string_view path;  // "{id}" stands for a number.
  Json (*answer)(const Request& request);
};

[[nodiscard]] std::span<const ApiRoute> api_routes();

[[nodiscard]] std::string api_body(const ApiRoute& route, const Request& request);
[[nodiscard]] std::string api_error_body(std::string_view message);

}  // namespace regraft::dashboard
