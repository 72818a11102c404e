// The commits on trunk that may explain a conflict.
#pragma once

#include <string>
#include <vector>

#include "git/picker.hpp"

namespace regraft::git {

struct ConflictSite {
  CommitId commit;  // What does not apply.
  CommitId branch;  // Its ancestors are no suspects.
  ObjectId tree;    // What the commit was applied to.
  std::string path;
};

enum class Clue {
  kFirstOfFile,  // It made a file or folder that the branch lacks.
  kSameLines,    // It edited the lines that conflict.
  kSameFile,
};

// Ancestors of the commit, newest first.
[[nodiscard]] std::vector<CommitId> find_suspects(Picker& picker, const ConflictSite& site,
                                                  Clue clue);

}  // namespace regraft::git
