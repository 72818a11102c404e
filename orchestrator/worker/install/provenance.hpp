// Telling a side's own code among the files that its build installed from the dependencies and
// shared settings that it also wrote. Only the first may ever be removed.
#pragma once

#include <map>
#include <set>
#include <string>

#include "worker/tree/manifest.hpp"

namespace regraft::worker {

// What a build that has just ended is known by.
struct BuildTraces {
  Path root;  // Its checkout, which holds `files`.
  const FileStates& files;
  const FileStates& programs;  // Those that it ran.
};

// `written` tells of each file whether the build created it.
//
// Own code is a copy of one of the checkout's files, a program named like one (installing rewrites
// its library path), or a new file or link that points into the checkout. Where a build installs,
// and no package manager has a hand in it, so is every file that it created.
[[nodiscard]] std::set<std::string> own_code_among(const std::map<std::string, bool>& written,
                                                   const BuildTraces& build);

// Whether two files have the same bytes, or two links the same target.
[[nodiscard]] bool have_same_content(const Path& one, const Path& other);

}  // namespace regraft::worker
