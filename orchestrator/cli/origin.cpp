#include "cli/origin.hpp"

#include "flow/backport/publish.hpp"
#include "forge/connect.hpp"
#include "git/remote_url.hpp"
#include "git/repository.hpp"

namespace regraft::cli {

Origin::Origin(Workspace& workspace) {
  const auto url = workspace.repository().remote_url("origin");
  if (!url) throw input_error("--push needs a remote named origin");
  const std::vector<config::SiteRepo>& known = workspace.site().repos;
  forge_ = forge::connect_to_remote(*url, forge::UrlSource::kUser, known, workspace.cancel());
  if (!forge_) {
    throw input_error(
        "origin, {}, is on neither GitHub nor Gitea; if it is, set GITHUB_API_URL or list it in a "
        "--site file",
        git::without_credentials(*url));
  }
  if (forge_->token(forge::GitAccess::kPush).empty()) {
    throw input_error("--push needs a token for {}: set GITHUB_TOKEN or GITEA_TOKEN",
                      forge_->name());
  }
  static_cast<void>(forge_->repository());
  if (const config::SiteRepo* repo = forge::find_site_repo(*url, known))
    style_ = repo->pull_request;
  service::WorkspaceOptions options = workspace.options();
  options.git_credentials = forge::git_credentials(*url, *forge_);
  workspace_.emplace(std::move(options), workspace.progress(), workspace.cancel());
}

}  // namespace regraft::cli
