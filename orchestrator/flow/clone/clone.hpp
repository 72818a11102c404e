// The repository that a use case works on, and finding its branches: trunk, where fixes land first,
// a fork's upstream, and the targets. Each is fetched when the clone lacks it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/progress.hpp"
#include "forge/connect.hpp"
#include "git/branches.hpp"
#include "git/history/provenance.hpp"

namespace regraft::flow {

// What the site lets a project's own commands for `--adapt` reach on this machine.
struct ToolAccess {
  bool sandbox = true;
  std::vector<std::string> pass_env{};
  std::vector<std::string> sandbox_paths{};
  std::vector<std::string> hidden_paths{};
};

// A git repository as the use cases know it. Not thread-safe.
struct Clone {
  git::Repository& repository;
  std::string name;    // In the database: OWNER/NAME where it is hosted.
  Progress& progress;  // Told of fetches, and of the steps of the use case.
  Path config_file{};  // Read in place of its `.regraft.toml`.
  // The forge behind one of its remotes, or null where that is none that we know.
  std::function<std::unique_ptr<forge::Forge>(const std::string& url, forge::UrlSource)>
      connect_forge{};
  std::function<ToolAccess()> tool_access{};
};

// A branch, else any revision. An input error when it is neither.
[[nodiscard]] git::Branch find_target(const Clone& clone, const std::string& name);

// `named`, else the configuration's, else the default branch. Unset if none can be found.
[[nodiscard]] std::optional<git::Branch> find_trunk(const Clone& clone, const std::string& named);
// The same, but none is an input error.
[[nodiscard]] git::Branch require_trunk(const Clone& clone, const std::string& named);

// Refuses a trunk that shares no history with the target. False for a shallow clone that cannot be
// deepened far enough to tell.
[[nodiscard]] bool require_shared_history(const Clone& clone, const git::Branch& trunk,
                                          const git::Branch& target);

struct Upstream {
  std::string url;
  std::string remote{};  // The remote with that URL, if there is one.
};

// `upstream` of the configuration, else the remote of that name.
[[nodiscard]] std::optional<Upstream> find_upstream(const Clone& clone);
// Its branch called like our trunk, else its default one. When it cannot be reached, what was
// fetched last, with a warning.
[[nodiscard]] git::Branch fetch_upstream(const Clone& clone, const Upstream& upstream,
                                         const std::string& trunk_name);

// OWNER/NAME of this repository in lower case, or empty.
[[nodiscard]] std::string own_hosted_name(const Clone& clone);
// That, and its upstream's. Any other remote is somebody's fork, with numbers of its own.
[[nodiscard]] std::vector<std::string> hosted_names(const Clone& clone);

// The configuration's `landing_patterns` and `origin_patterns`.
[[nodiscard]] git::Wordings project_wordings(const Clone& clone);

// Runs `fetch`. An external error becomes a warning, and false.
bool try_fetch(const Clone& clone, const std::function<void()>& fetch);

}  // namespace regraft::flow
