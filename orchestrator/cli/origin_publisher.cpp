#include "cli/origin_publisher.hpp"

#include "flow/publish/publish.hpp"
#include "forge/connect.hpp"
#include "git/branches.hpp"
#include "git/remote_url.hpp"
#include "git/repository.hpp"
#include "report/forge_text.hpp"
#include "report/verification.hpp"

namespace regraft::cli {

OriginPublisher::OriginPublisher(Workspace& workspace) {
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
  if (forge_->token().empty()) {
    throw input_error("--push needs a token for {}: set GITHUB_TOKEN or GITEA_TOKEN",
                      forge_->name());
  }
  static_cast<void>(forge_->repository());
  if (const config::SiteRepo* repo = forge::find_site_repo(*url, known))
    style_ = repo->pull_request;
  service::WorkspaceOptions options = workspace.options();
  options.git_environment.merge(flow::git_credentials(*url, forge_->token()));
  workspace_.emplace(std::move(options), workspace.progress(), workspace.cancel());
}

CommitId OriginPublisher::fetch_target(const std::string& branch) {
  const auto fetched = git::fetch_branch(workspace_->repository(), "origin", branch);
  if (!fetched) throw input_error("origin has no branch '{}' to open a pull request into", branch);
  return fetched->commit;
}

std::vector<std::string> OriginPublisher::fetch_targets(const std::vector<std::string>& targets) {
  constexpr std::string_view kRemote = "origin/";
  std::vector<std::string> names;
  for (const std::string& target : targets) {
    const std::string branch = target.substr(target.starts_with(kRemote) ? kRemote.size() : 0);
    static_cast<void>(fetch_target(branch));
    names.push_back(std::string(kRemote) + branch);
  }
  return names;
}

Published OriginPublisher::publish(const VerifiedBackport& verified) {
  const Backport& backport = verified.backport;
  Published published;
  if (backport.status != BackportStatus::kPicked) return published;
  try {
    if (!workspace_->repository().is_ancestor(backport.base, fetch_target(backport.onto))) {
      throw input_error("it starts from commits that origin's {} lacks: push those first",
                        backport.onto);
    }
    const flow::Publication publication =
        flow::publish(workspace_->clone(), workspace_->lazy_database(), *forge_, style_, backport,
                      forge_->login());
    published.pull_request = publication.pull_request;
    if (!publication.holds_pick) {
      throw external_error(
          "origin's branch of that name holds other commits, and was left as it is");
    }
    tell_verdict(publication.pull_request.number, verified);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kCancelled) throw;
    published.error =
        Error(error.kind(), fmt::format("publishing {}: {}", backport.branch, error.what()));
  }
  return published;
}

void OriginPublisher::tell_verdict(forge::Number number, const VerifiedBackport& verified) {
  if (!verified.verification) return;
  // A required check must not turn green on some of the tests.
  if (verified.verification->header.narrowed) {
    workspace_->progress().warn("the run was narrowed, so it sets no status");
  } else {
    for (const CommitStatus& status :
         report::statuses_of(*verified.verification, report::kPullRequestContext, "")) {
      forge_->set_status(verified.backport.commit, status);
    }
  }
  flow::post_comment(*forge_, number, "", report::verification_markdown(*verified.verification));
}

}  // namespace regraft::cli
