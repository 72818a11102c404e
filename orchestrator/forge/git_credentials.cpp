#include "forge/git_credentials.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "forge/url.hpp"

namespace regraft::forge {

GitCredentials git_credentials(const std::string& url, Forge& forge) {
  return [origin = origin_of(url), &forge](GitAccess access) {
    Environment environment;
    const std::string token = origin.empty() ? "" : forge.token(access);
    if (token.empty()) return environment;
    // Settings that the user passes the same way keep their places.
    std::int64_t count =
        parse_integer(environment_variable("GIT_CONFIG_COUNT").value_or("")).value_or(0);
    // The empty value drops a header that a CI system's checkout left: two would be refused.
    for (const std::string& header :
         {std::string(), "Authorization: Basic " + to_base64("x-access-token:" + token)}) {
      environment[fmt::format("GIT_CONFIG_KEY_{}", count)] = "http." + origin + "/.extraHeader";
      environment[fmt::format("GIT_CONFIG_VALUE_{}", count++)] = header;
    }
    environment["GIT_CONFIG_COUNT"] = std::to_string(count);
    return environment;
  };
}

}  // namespace regraft::forge
