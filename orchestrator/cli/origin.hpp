// `backport --push`: signing in to the forge behind the remote `origin`.
#pragma once

#include <memory>
#include <optional>

#include "cli/command.hpp"
#include "config/site_repo.hpp"
#include "flow/backport/publish.hpp"
#include "forge/forge.hpp"

namespace regraft::cli {

class Origin {
 public:
  // Signs in, so that a missing or bad token is refused before anything is picked or built.
  explicit Origin(Workspace& workspace);

  // Like the caller's, but its git has the token too.
  [[nodiscard]] Workspace& workspace() { return *workspace_; }
  [[nodiscard]] flow::Destination destination() { return {*forge_, style_, forge_->login()}; }

 private:
  std::unique_ptr<forge::Forge> forge_;
  config::PullRequestStyle style_;
  std::optional<Workspace> workspace_;
};

}  // namespace regraft::cli
