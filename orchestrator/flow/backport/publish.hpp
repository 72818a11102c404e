// Taking a backport to the forge: its branch, its pull request and one comment.
// Each step may be repeated after a crash.
#pragma once

#include <string>

#include "base/process.hpp"
#include "config/site_repo.hpp"
#include "flow/clone/clone.hpp"
#include "forge/forge.hpp"
#include "model/backport.hpp"
#include "store/database.hpp"

namespace regraft::flow {

// The remote said no, and would say it again.
class PushRefused : public Error {
 public:
  explicit PushRefused(const std::string& message) : Error(Kind::kExternal, message) {}
};

struct Destination {
  forge::Forge& forge;  // Behind the remote `origin`.
  config::PullRequestStyle style{};
  std::string requested_by{};
  bool lists_changes = true;  // In a comment on a batch's pull request. The service's outbox does.
};

// Fetches these branches, and returns their names on `origin`. Picking onto a local branch would
// put its unpushed commits into the pull request.
[[nodiscard]] std::vector<std::string> fetch_targets(git::Repository& repository,
                                                     const std::vector<std::string>& targets);

// Pushes a picked backport to `origin`, and opens its pull request unless one is open.
[[nodiscard]] Publication publish(const Clone& clone, store::Database& database,
                                  const Destination& to, const Backport& backport);

// Closes the backport's pull request, if it has one that is open.
void close_publication(const Clone& clone, store::Database& database, forge::Forge& forge,
                       const Backport& backport);

// Sets the statuses of the pull request's head, and writes the main comment.
void publish_verdict(forge::Forge& forge, Progress& progress, forge::Number number,
                     const CommitId& head, const Verification& verification);

// Makes our comment of this name say `markdown`, creating it if need be. The main one's name is
// empty.
void post_comment(forge::Forge& forge, forge::Number number, const std::string& name,
                  const std::string& markdown);

}  // namespace regraft::flow
