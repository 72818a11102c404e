// The dashboard's pages and files, and the read-only part of /api/v1. It knows nothing of HTTP
// beyond statuses and headers, and never writes to the database.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace regraft::store {
class Database;
}

namespace regraft::dashboard {

struct Response {
  int status = 200;
  std::string content_type{};
  std::string body{};
  // Content-Security-Policy, Cache-Control and the like.
  std::vector<std::pair<std::string, std::string>> headers{};
};

// Answers a GET. `target` is the path and query as they arrived, still percent-encoded. An unknown
// path is a 404 and a bad parameter a 400: a page, or {"error"} under /api/. Only a failure of the
// database throws. Safe on several threads, each with its own connection.
[[nodiscard]] Response respond(store::Database& database, std::string_view target);

// The paths under /api/v1 that `respond` answers, as OpenAPI writes them: "/api/v1/runs/{id}".
[[nodiscard]] std::vector<std::string_view> api_paths();

}  // namespace regraft::dashboard
