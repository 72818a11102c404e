#include "cli/other_ci.hpp"

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "forge/connect.hpp"
#include "forge/url.hpp"
#include "git/project_file.hpp"

namespace regraft::cli {
namespace {

std::string trimmed_variable(const std::string& name) {
  return std::string(trim(environment_variable(name).value_or("")));
}

// The variables are those of Jenkins' own command-line client.
ci::Server jenkins_at(const ci::Address& address) {
  ci::Server named{.url = trimmed_variable("JENKINS_URL"),
                   .user = trimmed_variable("JENKINS_USER_ID"),
                   .token = [] { return trimmed_variable("JENKINS_API_TOKEN"); },
                   .credential_name = "JENKINS_USER_ID and JENKINS_API_TOKEN"};
  if (ci::server_of(address, {named}) != nullptr) return named;
  return {.url = address.root,
          .credential_name = fmt::format("{}, which are sent only with JENKINS_URL={}",
                                         named.credential_name, address.root)};
}

bool is_on_origins_server(Workspace& workspace, const ci::Address& address) {
  git::Repository* repository = workspace.find_repository();
  if (repository == nullptr) return false;
  const auto origin = forge::parse_remote_url(repository->remote_url("origin").value_or(""));
  // Its host alone is not enough: anybody may listen on another port.
  return origin && forge::origin_of(origin->root) == forge::origin_of(address.root);
}

ci::Server actions_at(Workspace& workspace, const ci::Address& address) {
  const std::string url = address.root + "/" + address.project;
  std::optional<config::SiteRepo> repo;
  const config::SiteRepo* known = forge::find_site_repo(url, workspace.site().repos);
  if (known != nullptr && !known->token_env.empty()) {
    repo = *known;
  } else if (const auto remote = forge::parse_remote_url(url)) {
    // An address may have come from anybody, as a file in the repository may.
    repo = forge::locate(*remote,
                         is_on_origins_server(workspace, address) ? forge::UrlSource::kUser
                                                                  : forge::UrlSource::kRepository,
                         workspace.cancel());
  }
  if (!repo) throw input_error("{} is neither GitHub nor Gitea", address.root);
  ci::Server server{
      .kind = repo->forge == config::ForgeKind::kGitea ? ci::Kind::kGitea : ci::Kind::kGithub,
      .url = address.root,
      .api_url = repo->api_url,
      .credential_name =
          "GITHUB_TOKEN, which is sent only to the server of `origin` or of "
          "GITHUB_API_URL"};
  if (repo->token_env.empty()) return server;
  server.token = [name = repo->token_env] { return trimmed_variable(name); };
  server.credential_name = repo->token_env;
  return server;
}

}  // namespace

bool is_url(const std::string& argument) {
  return argument.starts_with("https://") || argument.starts_with("http://");
}

std::unique_ptr<ci::Build> open_build_at(Workspace& workspace, const std::string& url) {
  const ci::Address address = ci::required_address(url);
  ci::Server server = address.is_jenkins ? jenkins_at(address) : actions_at(workspace, address);
  server.download_hosts = {"*"};
  workspace.progress().step("Fetching " + address.url());
  return ci::open_build(url, {server}, workspace.cancel());
}

void complete_request(Workspace& workspace, flow::IngestRequest& request) {
  if (request.repo.empty()) request.repo = workspace.repo_name();
  if (const auto project =
          git::find_project(workspace.find_repository(), workspace.options().config)) {
    request.wording = project->wording;
  }
}

}  // namespace regraft::cli
