// The layout of the folder that holds one side.
#pragma once

#include "base/files.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {

class TreeFolder {
 public:
  explicit TreeFolder(Path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const Path& folder() const { return folder_; }
  // Short, since tests make sockets below it and their paths hold 107 bytes.
  [[nodiscard]] Path root() const { return folder_ / "t"; }
  // A sandboxed job's home folder. It is kept and restored with the checkout.
  [[nodiscard]] Path home() const { return folder_ / "home"; }
  // Copies of what the build installed elsewhere.
  [[nodiscard]] Path installed() const { return folder_ / "installed"; }
  // Links that stand in for the compilers.
  [[nodiscard]] Path compilers() const { return folder_ / "compilers"; }
  // An empty folder outside the checkout, for one command's reports.
  [[nodiscard]] Path fresh_scratch() const {
    Path scratch = folder_ / "scratch";
    remove_tree(scratch);
    make_directories(scratch);
    return scratch;
  }

 private:
  Path folder_;
};

}  // namespace regraft::worker
