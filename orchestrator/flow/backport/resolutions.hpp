// Conflicts that a person has resolved. Each is a commit, kept under
// refs/regraft/resolutions/SOURCE/BRANCH, that can be picked in its source's place.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "git/repository.hpp"

namespace regraft::flow {

void remember_resolution(git::Repository& repository, const CommitId& source,
                         const std::string& branch, const CommitId& resolution);
// By the name of the branch that each was made for, as git::as_ref_name spells it.
[[nodiscard]] std::map<std::string, CommitId> resolutions_of(git::Repository& repository,
                                                             const CommitId& source);

struct StoredResolution {
  CommitId source;
  std::string branch;
  CommitId resolution;
};

[[nodiscard]] std::vector<StoredResolution> all_resolutions(git::Repository& repository);

}  // namespace regraft::flow
