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
  std::int64_t modified = 0;

  [[nodiscard]] bool exists() const { return mode != 0; }
  [[nodiscard]] bool is_folder() const;
  friend bool operator==(const FileState&, const FileState&) = default;
};

void fields(auto& io, FileState& state) {
  io(state.mode, state.size, state.changed, state.modified);
}

using FileStates = std::map<std::string, FileState>;

struct ManifestEntry {
  FileState state{};
  git::Node source{};  // Absent for what the build made, or changed as hipify does.
};

void fields(auto& io, ManifestEntry& entry) { io(entry.state, entry.source.mode, entry.source.id); }

using Manifest = std::map<std::string, ManifestEntry>;

// Follows no symbolic link.
[[nodiscard]] FileState state_of(const std::string& path);
// Follows no symbolic link. On return, a later change to any file will show in its state.
[[nodiscard]] FileStates scan_folder(const Path& root);
// Returns once a change made from now on gets another time than one made before.
void wait_for_clock_tick();

// A file or a link, with its mode and time, in place of the file at `to`, in one step.
void copy_entry(const Path& from, const Path& to);
void set_modified(const std::string& path, std::int64_t nanoseconds);

}  // namespace regraft::worker
