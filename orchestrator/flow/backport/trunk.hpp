// The branches that a backport concerns: trunk, where fixes land first, a fork's upstream, and the
// targets. Each is fetched when the clone lacks it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "flow/workspace.hpp"
#include "git/branches.hpp"

namespace regraft::flow {

// A branch, else any revision. An input error when it is neither.
[[nodiscard]] git::Branch find_target(Workspace& workspace, const std::string& name);

// `named`, else the configuration's, else the default branch. Nothing when there is no telling.
[[nodiscard]] std::optional<git::Branch> find_trunk(Workspace& workspace, const std::string& named);
// The same, but none is an input error.
[[nodiscard]] git::Branch require_trunk(Workspace& workspace, const std::string& named);

// Refuses a trunk that shares no history with the target. False for a shallow clone that cannot be
// deepened far enough to tell.
[[nodiscard]] bool join_histories(Workspace& workspace, const git::Branch& trunk,
                                  const git::Branch& target);

struct Upstream {
  std::string url;
  std::string remote{};  // The remote with that URL, if there is one.
};

// `upstream` of the configuration, else the remote of that name.
[[nodiscard]] std::optional<Upstream> find_upstream(Workspace& workspace);
// Its branch called like our trunk, else its default one. When it cannot be reached, what was
// fetched last, with a warning.
[[nodiscard]] git::Branch fetch_upstream(Workspace& workspace, const Upstream& upstream,
                                         const std::string& trunk_name);

// OWNER/NAME of this repository in lower case, or empty.
[[nodiscard]] std::string own_hosted_name(Workspace& workspace);
// That, and those of its remotes and its upstream.
[[nodiscard]] std::vector<std::string> hosted_names(Workspace& workspace);

// Runs `fetch`. An external error becomes a warning, and false.
bool try_fetch(Workspace& workspace, const std::function<void()>& fetch);

}  // namespace regraft::flow
