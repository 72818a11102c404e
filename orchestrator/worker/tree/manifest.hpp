// What a work tree held when its last build ended. Whatever differs from it later was done by a
// test, or by a build that was cut off.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/files.hpp"
#include "git/tree.hpp"

namespace regraft::worker {

// Changes whenever the file does. A folder's holds only its mode.
struct FileState {
  std::uint32_t mode = 0;
  std::int64_t size = 0;
  std::int64_t changed = 0;  // The inode's change time, in nanoseconds, which nobody can set.

  [[nodiscard]] bool is_folder() const;
  friend bool operator==(const FileState&, const FileState&) = default;
};

using FileStates = std::map<std::string, FileState>;

struct ManifestEntry {
  FileState state{};
  git::Node source{};   // Absent for what the build made.
  bool edited = false;  // The build changed this source, as hipify does.
};

using Manifest = std::map<std::string, ManifestEntry>;

// Follows no symbolic link. On return, a later change to any file will show in its state.
[[nodiscard]] FileStates scan_folder(const Path& root);

// Empty where the file is absent or damaged, so that nothing in the tree is trusted.
[[nodiscard]] Manifest load_manifest(const Path& file);
void save_manifest(const Path& file, const Manifest& manifest);

}  // namespace regraft::worker
