// Which folder of the work root a side gets.
#pragma once

#include <string>

#include "base/files.hpp"
#include "worker/tree/manifest.hpp"

namespace regraft::worker {

// Each has folders of its own, so that a path which a build has baked in is never that of a tree
// which received it.
enum class TreeUse {
  kBuildAndTest,  // N
  kBuildOnly,     // bN
  kTestOnly,      // rN
};

// What a tree is wanted for.
struct TreeOrder {
  TreeUse use = TreeUse::kBuildAndTest;
  std::string owner{};  // The repository, level of trust and platform. Owners share no tree.
  std::string branch{};
  std::string commit{};
  std::string files{};         // The listing's digest.
  std::string settings{};      // A digest of all else that is known to bear on the build.
  std::string spare{};         // A commit whose tree must not make room.
  bool shares_builds = false;  // Another branch's tree will do, if it has this very build.
};

// What a tree holds, kept in a file beside it.
struct TreeStamp {
  TreeOrder order{};
  bool built = false;
  FileStates programs{};    // Those that the build ran, outside the tree.
  bool copies_all = false;  // A test has changed a large output.

  [[nodiscard]] bool has_build(const TreeOrder& wanted) const {
    return built && order.files == wanted.files && order.settings == wanted.settings;
  }
};

[[nodiscard]] TreeStamp load_stamp(const Path& folder);
void save_stamp(const Path& folder, const TreeStamp& stamp);

struct LockedFolder {
  Path path;
  FileLock lock;
};

// Takes a free tree: one that has this very build, else one of the branch, else a new one.
[[nodiscard]] LockedFolder take_tree(const Path& work_root, const TreeOrder& order);

}  // namespace regraft::worker
