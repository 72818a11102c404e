// The service's bare copy of a repository. It holds only the branches that jobs have asked for,
// as refs/remotes/origin/*. Only quick jobs fetch, and they take turns, so refs need no lock.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "service/jobs/context.hpp"

namespace regraft::service {

[[nodiscard]] Path mirror_path(const Path& state_dir, const std::string& repo);
// Creates it, or clears up after a crash. Contacts nobody.
void prepare_mirror(const Path& path, const std::string& clone_url);

// Nothing where the forge has no such branch.
[[nodiscard]] std::optional<CommitId> fetch_tip(JobContext& context, const std::string& branch);
void fetch_pull_request(JobContext& context, const forge::PullRequest& pull);
void drop_pull_request(JobContext& context, forge::Number number);
[[nodiscard]] std::map<std::string, CommitId> remote_branches(JobContext& context);

// Fetches the default branch and trunk, and returns trunk's name.
std::string fetch_trunk(JobContext& context);
// Trunk's name, without fetching once it is known.
[[nodiscard]] std::string trunk_name(JobContext& context);

// The commit's own configuration, else the default branch's as it was last fetched.
[[nodiscard]] std::optional<config::Project> trusted_project(JobContext& context,
                                                             const CommitId& commit);
// Whether `trusted_project` would find a file, valid or not. Fetches the default branch if need be.
[[nodiscard]] bool has_project(JobContext& context, const CommitId& commit);

// What merging the pull request would give: `head` itself if it contains `base`, else a merge
// commit that is the same each time. Nothing where they conflict.
[[nodiscard]] std::optional<CommitId> merge_result(JobContext& context, const CommitId& base,
                                                   const CommitId& head);

}  // namespace regraft::service
