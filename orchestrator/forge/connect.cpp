#include "forge/connect.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "forge/rest_forge.hpp"
#include "forge/url.hpp"

namespace regraft::forge {
namespace {

using config::ForgeKind;
using config::SiteRepo;

constexpr std::size_t kMaxKeyBytes = std::size_t{64} << 10U;
constexpr Duration kProbeTimeout = std::chrono::seconds(10);

// A token pasted or read from a file often ends in a line break, which would end a header early.
std::string token_from(const std::string& variable) {
  std::string token(trim(environment_variable(variable).value_or("")));
  if (std::ranges::any_of(token, [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) {
    throw input_error("{} holds white space or other characters that no token has", variable);
  }
  return token;
}

RestOptions rest_options(const SiteRepo& repo, const Cancel& cancel, Duration patience) {
  RestOptions options{.api_url = repo.api_url,
                      .transport = curl_transport(repo.api_timeout, cancel),
                      .headers = {"Accept: application/json"},
                      .credential_name = repo.token_env,
                      .patience = patience,
                      .cancel = cancel};
  if (repo.forge == ForgeKind::kGithub) {
    options.headers = {"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28"};
    options.write_interval = std::chrono::seconds(1);
  }
  options.write_interval = repo.write_interval.value_or(options.write_interval);
  if (!repo.app_id.empty()) options.credential_name = "GitHub App " + repo.app_id;
  return options;
}

std::unique_ptr<Forge> with_plain_token(const SiteRepo& repo, RestOptions options,
                                        const std::string& token) {
  options.token = [token](bool /*renew*/) { return token; };
  return repo.forge == ForgeKind::kGitea ? make_gitea(repo.name, std::move(options))
                                         : make_github(repo.name, std::move(options), nullptr);
}

// Asks without credentials, so that a token goes only to the kind of server that it is for.
std::optional<ForgeKind> probe_kind(const std::string& root, const Cancel& cancel) {
  const Transport transport = curl_transport(kProbeTimeout, cancel);
  const HttpReply gitea = transport({"GET", root + "/api/v1/version"});
  if (gitea.status == 0) throw external_error("cannot reach {}: {}", root, gitea.failure);
  const bool wants_sign_in = gitea.status == 403 && contains(gitea.body, "Only signed in user");
  if ((gitea.ok() && gitea.body.starts_with(R"({"version")")) || wants_sign_in) {
    return ForgeKind::kGitea;
  }
  const HttpReply github = transport({"GET", root + "/api/v3/meta"});
  if (!github.header("x-github-request-id").empty()) return ForgeKind::kGithub;
  return std::nullopt;
}

std::string github_token_variable() {
  const bool only_gh = !environment_variable("GITHUB_TOKEN") && environment_variable("GH_TOKEN");
  return only_gh ? "GH_TOKEN" : "GITHUB_TOKEN";
}

}  // namespace

std::unique_ptr<Forge> connect(const SiteRepo& repo, const Cancel& cancel, Duration patience) {
  RestOptions options = rest_options(repo, cancel, patience);
  if (repo.app_id.empty()) {
    const std::string token = token_from(repo.token_env);
    if (token.empty()) {
      throw input_error("{} is unset; it should hold the token for {}", repo.token_env, repo.name);
    }
    return with_plain_token(repo, std::move(options), token);
  }
  const auto app = std::make_shared<GithubApp>(
      rest_options(repo, cancel, patience), repo.app_id,
      decode_text(read_file(repo.app_key_file, kMaxKeyBytes), repo.app_key_file), repo.name);
  options.token = [app](bool renew) { return app->token(renew); };
  return make_github(repo.name, std::move(options), app);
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
  SiteRepo repo{.name = remote->name, .token_env = github_token_variable()};
  bool sends_token = true;
  if (const auto api_url = environment_variable("GITHUB_API_URL")) {
    repo.api_url = api_url->substr(0, api_url->find_last_not_of('/') + 1);
  } else if (remote->host == "github.com" || remote->host.ends_with(".github.com")) {
    repo.api_url = "https://api.github.com";
  } else {
    const auto kind = remote->host.empty() ? std::nullopt : probe_kind(remote->root, cancel);
    if (!kind) return nullptr;
    repo.forge = *kind;
    repo.api_url = remote->root + (*kind == ForgeKind::kGitea ? "/api/v1" : "/api/v3");
    if (*kind == ForgeKind::kGitea) repo.token_env = "GITEA_TOKEN";
    sends_token = source == UrlSource::kUser;
  }
  return with_plain_token(repo, rest_options(repo, cancel, kInteractivePatience),
                          sends_token ? token_from(repo.token_env) : "");
}

}  // namespace regraft::forge
