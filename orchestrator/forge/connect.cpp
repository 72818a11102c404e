#include "forge/connect.hpp"

#include <algorithm>

#include "base/process.hpp"
#include "base/text.hpp"
#include "forge/provider.hpp"
#include "forge/url.hpp"

namespace regraft::forge {
namespace {

using config::ForgeKind;
using config::SiteRepo;

constexpr const char* kGithubApi = "https://api.github.com";
constexpr Duration kProbeTimeout = std::chrono::seconds(10);

// A token pasted or read from a file often ends in a line break, which would end a header early.
std::string token_from(const std::string& variable) {
  std::string token(trim(environment_variable(variable).value_or("")));
  if (std::ranges::any_of(token, [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) {
    throw input_error("{} holds white space or other characters that no token has", variable);
  }
  return token;
}

// Asks without credentials, so that a token goes only to the kind of server that it is for.
std::optional<SiteRepo> probe(const RemoteUrl& remote, const Cancel& cancel) {
  const Transport transport = curl_transport(kProbeTimeout, cancel);
  const Transport must_answer = [&](const HttpRequest& request) {
    HttpReply reply = transport(request);
    if (reply.status == 0) throw external_error("cannot reach {}: {}", remote.root, reply.failure);
    return reply;
  };
  for (const Provider& provider : providers()) {
    if (const auto api_url = provider.find_api(remote.root, must_answer)) {
      return SiteRepo{.name = remote.name,
                      .forge = provider.kind,
                      .api_url = *api_url,
                      .token_env = provider.token_variable()};
    }
  }
  return std::nullopt;
}

// Gitea's Actions set the same variables as GitHub's.
std::optional<SiteRepo> at_github_api_url(const RemoteUrl& remote) {
  std::string api_url = environment_variable("GITHUB_API_URL").value_or("");
  api_url.erase(api_url.find_last_not_of('/') + 1);
  if (api_url.empty()) return std::nullopt;
  SiteRepo repo{.name = remote.name, .api_url = api_url};
  if (api_url.ends_with("/api/v1")) repo.forge = ForgeKind::kGitea;
  repo.token_env = provider_of(repo.forge).token_variable();
  if (!environment_variable(repo.token_env))
    repo.token_env = provider_of(ForgeKind::kGithub).token_variable();
  return repo;
}

}  // namespace

std::optional<SiteRepo> locate(const RemoteUrl& remote, UrlSource source, const Cancel& cancel) {
  std::optional<SiteRepo> named = at_github_api_url(remote);
  const std::string actions_server = environment_variable("GITHUB_SERVER_URL").value_or("");
  if (named && (is_on_server(remote, named->api_url) || is_on_server(remote, actions_server)))
    return named;
  if (remote.host == "github.com" || remote.host.ends_with(".github.com")) {
    // GITHUB_TOKEN goes with GITHUB_API_URL, where that names another server.
    const bool elsewhere = named && named->api_url != kGithubApi;
    return SiteRepo{
        .name = remote.name,
        .api_url = kGithubApi,
        .token_env = elsewhere ? "GH_TOKEN" : provider_of(ForgeKind::kGithub).token_variable()};
  }
  // A person sets it for a remote whose URL tells nothing: a path, or an alias of SSH's.
  auto last_resort = source == UrlSource::kUser && actions_server.empty() ? named : std::nullopt;
  try {
    if (auto found = remote.host.empty() ? std::nullopt : probe(remote, cancel)) {
      if (source != UrlSource::kUser) found->token_env.clear();
      return found;
    }
  } catch (const Error&) {
    cancel.check();
    if (!last_resort || remote.over_http) throw;
  }
  return last_resort;
}

std::unique_ptr<Forge> connect(const SiteRepo& repo, const Cancel& cancel, Duration patience) {
  const std::string token = token_from(repo.token_env);
  if (token.empty() && !repo.token_env.empty()) {
    throw input_error("{} is unset; it should hold the token for {}", repo.token_env, repo.name);
  }
  return provider_of(repo.forge).connect(repo, {token, patience, cancel});
}

const SiteRepo* find_site_repo(const std::string& url, const std::vector<SiteRepo>& known) {
  const auto remote = parse_remote_url(url);
  const auto found = std::ranges::find_if(known, [&](const SiteRepo& repo) {
    const auto clone = parse_remote_url(repo.clone_url);
    return url == repo.clone_url || (remote && clone && remote->host == clone->host &&
                                     to_lower(remote->name) == to_lower(repo.name));
  });
  return found == known.end() ? nullptr : &*found;
}

std::unique_ptr<Forge> connect_to_remote(const std::string& url, UrlSource source,
                                         const std::vector<SiteRepo>& known, const Cancel& cancel) {
  if (const SiteRepo* repo = find_site_repo(url, known)) return connect(*repo, cancel);
  const auto remote = parse_remote_url(url);
  const auto repo = remote ? locate(*remote, source, cancel) : std::nullopt;
  if (!repo) return nullptr;
  return provider_of(repo->forge)
      .connect(*repo, {token_from(repo->token_env), kInteractivePatience, cancel});
}

}  // namespace regraft::forge
