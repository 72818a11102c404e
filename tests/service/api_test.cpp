// The routes that are answered are those that web/openapi.json describes.

#include "service/api/routes.hpp"

#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "base/text.hpp"
#include "dashboard/assets.hpp"

namespace regraft::service {
namespace {

TEST(OpenApi, DescribesEveryRouteAndItsScopeAndNoOther) {
  std::map<std::string, std::string> answered;
  for (const ApiRoute& route : api_routes()) {
    answered[fmt::format("{} {}", to_lower(route.method), route.path)] =
        route.act == policy::Act::kRead ? ""
                                        : fmt::format("Needs a token with the scope `{}`.",
                                                      policy::scope_for(route.act).value());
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
