// Finding branches, here or on a remote.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "git/repository.hpp"

namespace regraft::git {

struct Branch {
  std::string name;  // Without a remote's name.
  CommitId commit;
  std::string remote{};  // Where more of it can be fetched from, if anywhere.
};

// "release/1.0" or "origin/release/1.0". A local branch gives way to a remote's that is ahead of
// it.
[[nodiscard]] std::optional<Branch> find_branch(Repository& repository, const std::string& name);
// Updates the remote-tracking branch. Nothing when the remote has no such branch.
[[nodiscard]] std::optional<Branch> fetch_branch(Repository& repository, const std::string& remote,
                                                 const std::string& name);
// Deepens a shallow clone until the two meet. False when they do not.
[[nodiscard]] bool share_history(Repository& repository, const Branch& left, const Branch& right);

// Whether a work tree has the local branch checked out.
[[nodiscard]] bool is_checked_out(Repository& repository, const std::string& branch);
// The text with whatever a reference's name may not hold turned into dashes.
[[nodiscard]] std::string as_ref_name(std::string_view text);

// Asks the remote for its branches and their tips.
[[nodiscard]] std::map<std::string, CommitId> list_branches(Repository& repository,
                                                            const std::string& remote);
// By their full names.
void delete_refs(Repository& repository, const std::vector<std::string>& refs);

}  // namespace regraft::git
