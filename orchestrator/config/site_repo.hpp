// A `[[repo]]` of the site file.
#pragma once

#include <string>

namespace regraft::config {

class Table;

enum class ForgeKind { kGithub, kGitea };

struct SiteRepo {
  std::string name;  // OWNER/NAME.
  ForgeKind forge = ForgeKind::kGithub;
  std::string api_url{};
  std::string clone_url{};
  std::string token_env{};
  std::string webhook_secret_env{};
};

[[nodiscard]] SiteRepo read_site_repo(Table& table);

}  // namespace regraft::config
