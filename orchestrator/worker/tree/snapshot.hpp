// Clean start: a folder as a build left it, and the way back there after tests have run in it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "worker/tree/manifest.hpp"

namespace regraft::worker {

class Snapshot {
 public:
  // Writes these sources again. Their folders exist, and they do not.
  using SourceWriter = std::function<void(const std::vector<std::string>& paths)>;

  // Its manifest and its copies lie beside `root`.
  explicit Snapshot(Path root);

  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  // The folder now holds exactly this, and no output.
  void reset(Manifest sources);
  // Records the folder, which holds `files`, and copies the build's outputs. Large ones and object
  // files, which tests seldom change, are copied only with `copy_all`.
  void take(const FileStates& files, bool copy_all);
  // False where an output has changed of which there is no copy.
  [[nodiscard]] bool restore(const SourceWriter& write_sources);
  // Of the folder and the copies.
  [[nodiscard]] std::int64_t disk_usage() const { return disk_usage_; }

 private:
  Path root_;
  Path copies_;
  Path record_;
  Manifest manifest_;
  std::int64_t disk_usage_ = 0;
};

}  // namespace regraft::worker
