#include "config/site_sign_in.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "config/table.hpp"

namespace regraft::config {
namespace {

const SiteRepo& repo_on_forge(Table& table, const std::vector<SiteRepo>& repos) {
  if (repos.empty()) throw table.error("", "needs a [[repo]] on the forge that people sign in to");
  std::string api_url = repos.front().api_url;
  if (!table.has("api_url") &&
      std::ranges::count(repos, api_url, &SiteRepo::api_url) != std::ssize(repos)) {
    throw table.error("api_url", "must say which forge, since the repositories are on several");
  }
  table.get("api_url", api_url);
  api_url.erase(api_url.find_last_not_of('/') + 1);
  const auto repo = std::ranges::find(repos, api_url, &SiteRepo::api_url);
  if (repo == repos.end()) throw table.error("api_url", "must be that of a [[repo]]");
  return *repo;
}

}  // namespace

SiteSignIn read_site_sign_in(Table& table, const std::vector<SiteRepo>& repos) {
  const SiteRepo& repo = repo_on_forge(table, repos);
  SiteSignIn sign_in{repo.forge == ForgeKind::kGithub ? "github" : "gitea", repo.forge,
                     repo.api_url, web_root_of(repo.api_url)};
  table.get("name", sign_in.name);
  if (!RE2::FullMatch(sign_in.name, R"([\w-]{1,64})")) {
    throw table.error("name", "must be up to 64 letters, digits, '_' and '-'");
  }
  table.get_address("web_url", sign_in.web_url,
                    "must be where the forge's pages are: \"https://example.com\"");
  sign_in.client_id = table.required("client_id");
  table.require("client_secret_env");
  read_variable_name(table, "client_secret_env", sign_in.client_secret_env);
  return sign_in;
}

}  // namespace regraft::config
