#include "forge/connect.hpp"

#include <algorithm>

#include "base/process.hpp"
#include "base/text.hpp"
#include "forge/provider.hpp"
#include "forge/url.hpp"

namespace regraft::forge {
namespace {

using config::SiteRepo;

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
      return SiteRepo{remote.name, provider.kind, *api_url};
    }
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Forge> connect(const SiteRepo& repo, const Cancel& cancel, Duration patience) {
  const std::string token = repo.token_env.empty() ? "" : token_from(repo.token_env);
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
  if (!remote) return nullptr;
  SiteRepo repo{.name = remote->name};
  bool sends_token = true;
  if (const auto api_url = environment_variable("GITHUB_API_URL")) {
    repo.api_url = api_url->substr(0, api_url->find_last_not_of('/') + 1);
  } else if (remote->host == "github.com" || remote->host.ends_with(".github.com")) {
    repo.api_url = "https://api.github.com";
  } else {
    const auto found = remote->host.empty() ? std::nullopt : probe(*remote, cancel);
    if (!found) return nullptr;
    repo = *found;
    sends_token = source == UrlSource::kUser;
  }
  const Provider& provider = provider_of(repo.forge);
  repo.token_env = provider.token_variable();
  return provider.connect(
      repo, {sends_token ? token_from(repo.token_env) : "", kInteractivePatience, cancel});
}

}  // namespace regraft::forge
