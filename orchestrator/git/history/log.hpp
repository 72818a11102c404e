// Commits with their messages, read in one run of git.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "git/repository.hpp"

namespace regraft::git {

struct LoggedCommit {
  CommitId id;
  std::vector<CommitId> parents;
  std::string message;  // Converted to UTF-8 where the commit names another encoding.
};

// Parents first. `revisions` are as for Repository::rev_list.
[[nodiscard]] std::vector<LoggedCommit> read_log(Repository& repository,
                                                 const std::vector<std::string>& revisions,
                                                 const Args& options = {});
// The paths that each commit changes against its first parent, sorted.
[[nodiscard]] std::map<CommitId, std::vector<std::string>> read_changed_paths(
    Repository& repository, const std::vector<CommitId>& commits);

// The newest commit that all of these descend from.
[[nodiscard]] std::optional<CommitId> common_ancestor(Repository& repository,
                                                      const std::vector<CommitId>& commits);

}  // namespace regraft::git
