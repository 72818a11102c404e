// The routes of /api/v1 that the service answers itself: the queue, and all that writes.
// The dashboard answers the other lists. docs/api.md and web/openapi.json describe both.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "service/http/message.hpp"
#include "service/workspace.hpp"
#include "store/tokens.hpp"

namespace regraft::service {

inline constexpr std::size_t kMaxUploadBytes = std::size_t{128} << 20U;

// An input error with a status other than 400.
class ApiRefusal : public Error {
 public:
  ApiRefusal(int status, const std::string& message)
      : Error(Kind::kInput, message), status_(status) {}

  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

struct ApiCall {
  Workspace& workspace;
  Request& request;
  std::int64_t id;        // The path's {id}.
  store::ApiToken token;  // For a write.
};

struct ApiRoute {
  std::string_view method;
  std::string_view path;  // As OpenAPI writes it.
  std::string_view scope;
  std::size_t body_limit;
  Response (*answer)(const ApiCall&);
};

[[nodiscard]] std::span<const ApiRoute> api_routes();

struct ApiMatch {
  const ApiRoute* route;
  std::int64_t id = 0;
};

[[nodiscard]] std::optional<ApiMatch> match_api(std::string_view method, std::string_view path);

}  // namespace regraft::service
