// Whole files, scratch folders and locks.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace regraft {

using Path = std::filesystem::path;

// A file that is absent, unreadable or over `max_bytes` is an input error that names it.
[[nodiscard]] std::string read_file(const Path& path, std::size_t max_bytes);
// Creates the parent folders and replaces the file in one step: readers see the old or the new.
// A link, device or pipe, such as /dev/stdout, is written in place.
void write_file(const Path& path, std::string_view content);
void make_directories(const Path& path);
// Renames a file within one file system; once this returns, it survives a loss of power.
void move_durably(const Path& from, const Path& to);

// A new private folder, removed with all it holds.
class TempDir {
 public:
  explicit TempDir(const Path& parent = std::filesystem::temp_directory_path());
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

// An exclusive lock among processes and threads. It ends with its holder, crashes included.
class FileLock {
 public:
  [[nodiscard]] static FileLock acquire(const Path& path);
  [[nodiscard]] static std::optional<FileLock> try_acquire(const Path& path);

 private:
  explicit FileLock(Descriptor file) : file_(std::move(file)) {}
  Descriptor file_;
};

}  // namespace regraft
