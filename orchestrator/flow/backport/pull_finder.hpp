// Finds the commits that landed for a pull request: from git's history, else by asking the forge.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flow/clone/clone.hpp"
#include "forge/forge.hpp"
#include "git/history/landed.hpp"

namespace regraft::flow {

struct FoundPull {
  std::vector<CommitId> landed;  // Merges are not expanded. Includes reverted landings.
  std::string repo{};            // OWNER/NAME, or "upstream", unless it is this repository's.
  std::string title{};           // Where the forge was asked.
  // A subject on our trunk has its number, so its key and branch are `pr-N` whoever's it is.
  bool goes_by_number = false;
};

class PullFinder {
 public:
  // `trunk` is moved forward, or to the upstream's, when the pull request is only found there.
  // Commits behind all of `targets` are searched last. `forge` is this repository's, or null.
  PullFinder(const Clone& clone, git::Branch& trunk, std::vector<CommitId> targets,
             forge::Forge* forge);

  // Throws NotLanded when nothing has.
  [[nodiscard]] FoundPull find(const git::PullName& name);

 private:
  // Where a pull request may live.
  struct Home {
    std::string name;  // OWNER/NAME in lower case, or empty.
    std::string url;
    std::string remote;  // For fetching: a name or the URL.
    bool is_upstream = false;
  };

  [[nodiscard]] std::optional<FoundPull> find_here(const git::PullName& name);
  [[nodiscard]] std::optional<FoundPull> find_upstream_pull(const git::PullName& name);
  [[nodiscard]] std::vector<git::LandedCommit> landings(const git::Branch& trunk,
                                                        const git::PullName& name,
                                                        bool subjects_count);
  [[nodiscard]] std::optional<FoundPull> disambiguate(std::vector<git::LandedCommit> found,
                                                      const git::Branch& trunk, const Home& home);
  [[nodiscard]] std::optional<FoundPull> ask_forge(const Home& home, std::int64_t number);

  const Clone& clone_;
  git::Branch& trunk_;
  std::vector<CommitId> targets_;
  forge::Forge* forge_;
  Home here_;
  std::string name_today_;  // What the forge calls `here_`, which a rename changes.
  std::optional<Upstream> upstream_;
  std::optional<forge::PullRequest::State> unmerged_;  // What the forge said, unless "merged".
};

}  // namespace regraft::flow
