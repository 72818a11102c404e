// Taking a backport to the forge: its branch, its pull request and one comment.
// The service and `backport --push` share this. Each step may be repeated after a crash.
#pragma once

#include <string>

#include "base/process.hpp"
#include "config/site_repo.hpp"
#include "flow/clone/clone.hpp"
#include "forge/forge.hpp"
#include "model/backport.hpp"
#include "store/open.hpp"

namespace regraft::flow {

// The remote said no, and would say it again.
class PushRefused : public Error {
 public:
  explicit PushRefused(const std::string& message) : Error(Kind::kExternal, message) {}
};

// Makes git send the token to that URL's host alone, without its appearing in an argument or a
// file. Empty unless there is a token and the URL is http or https.
[[nodiscard]] Environment git_credentials(const std::string& url, const std::string& token);

struct Publication {
  forge::PullRequest pull_request;
  // False where the remote's branch holds commits that we did not push. It was left as it is.
  bool holds_pick = true;
};

// Pushes a picked backport to `origin`, and opens its pull request unless one is open.
[[nodiscard]] Publication publish(const Clone& clone, store::LazyDatabase& store,
                                  forge::Forge& forge, const config::PullRequestStyle& style,
                                  const Backport& backport, const std::string& requested_by);

// Makes our comment of this name say `markdown`, creating it if need be. The main one's name is
// empty.
void post_comment(forge::Forge& forge, forge::Number number, const std::string& name,
                  const std::string& markdown);

}  // namespace regraft::flow
