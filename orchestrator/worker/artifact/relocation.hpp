// Right code for a build that has travelled: programs, scripts and build files hold the path that
// they were built at, so for each attempt that path leads to the tree that received them. No file
// is rewritten.
#pragma once

#include <optional>

#include "worker/side.hpp"

namespace regraft::worker {

// While it lives, `folder` is found at `path`. In a mount namespace of the worker's own, nobody
// else sees that. Where the system allows none, the folder is moved there and jobs take turns.
// Throws runner::CannotTravel where neither can be done.
class Relocation {
 public:
  Relocation(const SideContext& context, Path folder, Path path);
  Relocation(const Relocation&) = delete;
  Relocation& operator=(const Relocation&) = delete;
  ~Relocation();

  // An Error if `path` has come to lead elsewhere, as when somebody deletes the builder's folder.
  void check() const;

 private:
  void mount_folder();
  void move_folder(const SideContext& context);

  Path folder_;
  Path path_;
  Descriptor opened_;
  std::optional<FileLock> turn_;  // Held where the folder was moved.
};

}  // namespace regraft::worker
