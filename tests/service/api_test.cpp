// The routes that are answered are those that web/openapi.json describes.

#include "service/api.hpp"

#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "base/text.hpp"
#include "dashboard/assets.hpp"
#include "dashboard/dashboard.hpp"
#include "service/access.hpp"

namespace regraft::service {
namespace {

TEST(OpenApi, DescribesEveryRouteAndItsScopeAndNoOther) {
  std::map<std::string, std::string> answered;
  for (const std::string_view path : dashboard::api_paths())
    answered[fmt::format("get {}", path)] = "";
  for (const ApiRoute& route : api_routes()) {
    answered[fmt::format("{} {}", to_lower(route.method), route.path)] =
        route.scope == kReadScope ? ""
                                  : fmt::format("Needs a token with the scope `{}`.", route.scope);
  }
  const Json document = parse_json(dashboard::find_web_file("openapi.json").value_or(""), "it");
  std::map<std::string, std::string> described;
  for (const auto& path : document.at("paths").items()) {
    for (const auto& operation : path.value().items()) {
      described[fmt::format("{} /api/v1{}", operation.key(), path.key())] =
          operation.value().value("description", "");
    }
  }
  EXPECT_EQ(described, answered);
}

}  // namespace
}  // namespace regraft::service
