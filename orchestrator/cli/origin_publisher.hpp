// `backport --push`: publishing to the forge behind the remote `origin`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "config/site_repo.hpp"
#include "flow/backport/verify.hpp"
#include "forge/forge.hpp"

namespace regraft::cli {

struct Published {
  std::optional<forge::PullRequest> pull_request{};  // Nothing unless it was picked and pushed.
  std::optional<Error> error{};
};

class OriginPublisher {
 public:
  // Signs in, so that a missing or bad token is refused before anything is picked or built.
  explicit OriginPublisher(Workspace& workspace);

  // Like the caller's, but its git has the token too.
  [[nodiscard]] Workspace& workspace() { return *workspace_; }
  // Fetches these branches and returns their names on `origin`. Picking onto a local branch would
  // put its unpushed commits into the pull request.
  [[nodiscard]] std::vector<std::string> fetch_targets(const std::vector<std::string>& targets);
  // One target's failure is a value, so that the others are still published.
  [[nodiscard]] Published publish(const VerifiedBackport& verified);

 private:
  [[nodiscard]] CommitId fetch_target(const std::string& branch);
  void tell_verdict(forge::Number number, const VerifiedBackport& verified);

  std::unique_ptr<forge::Forge> forge_;
  config::PullRequestStyle style_;
  std::optional<Workspace> workspace_;
};

}  // namespace regraft::cli
