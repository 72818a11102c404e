// Getting a Forge: from a `[[repo]]` of the site file, or from nothing but a remote's URL.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "config/site_repo.hpp"
#include "forge/forge.hpp"
#include "forge/url.hpp"

namespace regraft::forge {

// Long enough to sit out one secondary rate limit.
inline constexpr Duration kInteractivePatience = std::chrono::seconds(90);

// Sends nothing yet. Missing credentials are an input error that names their variable or file.
// A rate limit longer than `patience` is thrown rather than waited for.
[[nodiscard]] std::unique_ptr<Forge> connect(const config::SiteRepo& repo, const Cancel& cancel,
                                             Duration patience = kInteractivePatience);

// The one of `known` that a git URL names, or null.
[[nodiscard]] const config::SiteRepo* find_site_repo(const std::string& url,
                                                     const std::vector<config::SiteRepo>& known);

// Who chose a URL. GITHUB_TOKEN and GITEA_TOKEN never go to a host that only a file in the
// repository names, or checking out a stranger's branch could give them away.
enum class UrlSource { kUser, kRepository };

// The API and the token's variable for a remote: GITHUB_API_URL if the remote is on that server,
// else whichever forge its host turns out to run. Nothing where it runs none that we know.
[[nodiscard]] std::optional<config::SiteRepo> locate(const RemoteUrl& remote, UrlSource source,
                                                     const Cancel& cancel);

// The forge behind a git URL (https, ssh or scp-like): the one of `known` that it names, else what
// `locate` finds, else null. Anonymous without a token.
[[nodiscard]] std::unique_ptr<Forge> connect_to_remote(const std::string& url, UrlSource source,
                                                       const std::vector<config::SiteRepo>& known,
                                                       const Cancel& cancel);

}  // namespace regraft::forge
