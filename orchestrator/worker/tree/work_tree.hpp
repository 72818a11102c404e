// A persistent checkout with its build, held by one side of one session at a time.
//
// True build: every build starts from a clean checkout, and a finished one serves again only for
// the same files, settings and programs.
#pragma once

#include "worker/tree/checkout.hpp"
#include "worker/tree/snapshot.hpp"
#include "worker/tree/tree_choice.hpp"
#include "worker/tree/tree_folder.hpp"

namespace regraft::worker {

class WorkTree : public TreeFolder {
 public:
  WorkTree(const Path& work_root, const TreeOrder& order)
      : WorkTree(take_tree(work_root, order), order) {}

  // Undoes what tests did. False unless it then holds the finished build that was ordered.
  [[nodiscard]] bool restore(const Snapshot::SourceWriter& write_sources);

  // Leaves nothing but the listing's files.
  void start_build(const Listing& listing, ObjectCache& objects, const Cancel& cancel);
  // Records the build, whose checkout holds `files`, as the one to restore. `other_bytes` are those
  // that the caller keeps in `folder()`.
  void keep_build(const FileStates& files, FileStates programs, std::int64_t other_bytes);
  // For a build that will not be restored.
  void abandon_build(const FileStates& files, std::int64_t other_bytes);

 private:
  WorkTree(LockedFolder taken, const TreeOrder& order);

  FileLock lock_;
  TreeStamp stamp_;
  Snapshot checkout_;
  Snapshot home_;
};

}  // namespace regraft::worker
