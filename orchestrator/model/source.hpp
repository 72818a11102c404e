// The files to build, and the names by which a worker asks for them.
#pragma once

#include <string>
#include <vector>

#include "model/commit_id.hpp"

namespace regraft {

struct Source {
  CommitId commit{};
  // Where set, the paths that match `overlay_paths` are as this commit has them.
  CommitId overlay{};
  std::vector<std::string> overlay_paths{};
};

// A git object, and where its own repository has it; the path of a commit is empty.
struct ObjectName {
  std::string id{};
  std::string path{};
};

// The way to a repository: the commit being built, then each submodule's commit with its path in
// the repository before it.
using Lineage = std::vector<ObjectName>;

}  // namespace regraft
