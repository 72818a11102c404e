// A persistent checkout with its build, held by one side of one session at a time.
//
// True build: every build starts from a clean checkout, and a finished one serves again only for
// the same files, settings and programs.
#pragma once

#include <string>

#include "worker/tree/checkout.hpp"
#include "worker/tree/snapshot.hpp"
#include "worker/tree/tree_folder.hpp"

namespace regraft::worker {

// What a tree is wanted for.
struct TreeOrder {
  std::string owner{};  // The repository, level of trust and platform. Owners share no tree.
  std::string branch{};
  std::string commit{};
  std::string files{};     // The listing's digest.
  std::string settings{};  // A digest of all else that is known to bear on the build.
};

// What a tree holds, kept in a file beside it.
struct TreeStamp {
  TreeOrder order{};
  bool built = false;
  FileStates programs{};    // Those that the build ran, outside the tree.
  bool copies_all = false;  // A test has changed a large output.
};

struct LockedFolder {
  Path path;
  FileLock lock;
};

class WorkTree : public TreeFolder {
 public:
  // Takes a free tree: one that has this very build, else one of the branch. It spares a tree
  // that holds the commit `spare`, and without `shares_builds` keeps to the branch.
  WorkTree(const Path& work_root, const TreeOrder& order, const std::string& spare, bool shares_builds);

  [[nodiscard]] const Manifest& manifest() const { return checkout_.manifest(); }

  // Undoes what tests did. False unless it then holds the finished build that was ordered.
  [[nodiscard]] bool restore(const Snapshot::SourceWriter& write_sources);

  // Leaves nothing but the listing's files.
  void start_build(const Listing& listing, ObjectCache& objects, const Cancel& cancel);
  // `other_bytes` are those that the caller keeps in `folder()`.
  void finish_build(bool succeeded, FileStates programs, std::int64_t other_bytes);

 private:
  WorkTree(LockedFolder taken, const TreeOrder& order);
  void save_stamp() const;

  FileLock lock_;
  TreeStamp stamp_;
  Snapshot checkout_;
  Snapshot home_;
};

}  // namespace regraft::worker
