#include "service/api/routes.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace regraft::service {
namespace {

// The number in place of {id}, or 0 for a pattern with none.
std::optional<std::int64_t> match_path(std::string_view pattern, std::string_view path) {
  constexpr std::string_view kId = "{id}";
  const std::size_t at = pattern.find(kId);
  if (at == std::string_view::npos) return pattern == path ? std::optional(0) : std::nullopt;
  const std::string_view tail = pattern.substr(at + kId.size());
  if (!path.starts_with(pattern.substr(0, at))) return std::nullopt;
  path.remove_prefix(at);
  if (!path.ends_with(tail)) return std::nullopt;
  return parse_integer(path.substr(0, path.size() - tail.size()));
}

}  // namespace

std::span<const ApiRoute> api_routes() {
  static const std::vector<ApiRoute> kRoutes = [] {
    std::vector<ApiRoute> all;
    for (const auto some : {read_routes(), job_routes(), upload_routes()}) {
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }();
  return kRoutes;
}

std::optional<ApiMatch> match_api(std::string_view method, std::string_view path) {
  for (const ApiRoute& route : api_routes()) {
    if (route.method != method) continue;
    if (const auto id = match_path(route.path, path)) return ApiMatch{&route, *id};
  }
  return std::nullopt;
}

void require_permission(const ApiCall& call, policy::Act act, const std::string& repo) {
  if (const auto refused = policy::refusal(call.asker, act, repo)) throw ApiRefusal(403, *refused);
}

}  // namespace regraft::service
