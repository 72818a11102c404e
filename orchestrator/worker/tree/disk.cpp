#include "worker/tree/disk.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace regraft::worker {
namespace {

// Only a folder that has this file is ours to remove.
constexpr std::string_view kUsageFile = "regraft-usage";
constexpr int kMaxDepth = 3;  // Version 0.1 kept its trees in REPOSITORY/TRUST/.

std::vector<Path> our_folders(const Path& parent, int depth) {
  std::vector<Path> folders;
  for (const Path& child : children_of(parent)) {
    if (has_usage_record(child)) {
      folders.push_back(child);
    } else if (depth > 1) {
      std::ranges::move(our_folders(child, depth - 1), std::back_inserter(folders));
    }
  }
  return folders;
}

}  // namespace

Path work_root(const std::string& configured) {
  if (configured.starts_with('/')) return configured;
  if (const auto cache = environment_variable("XDG_CACHE_HOME"); cache && configured.empty()) {
    return Path(*cache) / "regraft";
  }
  const auto home = environment_variable("HOME");
  if (!home) throw external_error("HOME is not set there: give the runner an absolute work_dir");
  return *home + (configured.empty() ? "/.cache/regraft" : configured.substr(1));
}

std::optional<FileLock> try_lock_folder(const Path& folder) {
  return FileLock::try_acquire(folder.string() + ".lock");
}

void record_usage(const Path& folder, std::int64_t bytes) {
  write_file(folder / kUsageFile, std::to_string(bytes));
}

bool has_usage_record(const Path& folder) {
  return access((folder / kUsageFile).c_str(), F_OK) == 0;
}

std::int64_t recorded_usage(const Path& folder) {
  try {
    return parse_integer(read_file(folder / kUsageFile, 100)).value_or(0);
  } catch (const Error&) {  // New, or being removed.
    return 0;
  }
}

std::int64_t disk_footprint(std::int64_t size) {
  constexpr std::int64_t kBlock = 4096;
  return (size + kBlock - 1) / kBlock * kBlock;
}

void evict_to_fit(const Path& root, std::int64_t max_bytes) {
  std::vector<std::pair<std::filesystem::file_time_type, Path>> folders;
  std::int64_t total = 0;
  for (const Path& folder : our_folders(root, kMaxDepth)) {
    std::error_code absent;
    const auto used = std::filesystem::last_write_time(folder / kUsageFile, absent);
    if (absent) continue;
    folders.emplace_back(used, folder);
    total += recorded_usage(folder);
  }
  std::ranges::sort(folders);
  for (const auto& [used, folder] : folders) {
    if (total <= max_bytes) return;
    if (const auto lock = try_lock_folder(folder)) {
      total -= recorded_usage(folder);
      for (const Path& child : children_of(folder)) {
        if (child.filename() != kUsageFile) remove_tree(child);
      }
      remove_tree(folder.filename().native().starts_with(kBuilderPrefix) ? folder / kUsageFile
                                                                         : folder);
    }
  }
}

std::int64_t free_bytes(const Path& path) {
  std::error_code unknown;
  const auto space = std::filesystem::space(path, unknown);
  if (unknown || space.capacity == 0) return std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>(geteuid() == 0 ? space.free : space.available);
}

std::vector<Path> children_of(const Path& folder) {
  std::vector<Path> children;
  std::error_code problem;
  for (std::filesystem::directory_iterator entry(folder, problem), end; !problem && entry != end;
       entry.increment(problem)) {
    children.push_back(entry->path());
  }
  std::ranges::sort(children);
  return children;
}

void remove_tree(const Path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return;
  if (S_ISDIR(status.st_mode)) {
    if ((status.st_mode & S_IRWXU) != S_IRWXU) chmod(path.c_str(), S_IRWXU);
    for (const Path& child : children_of(path)) remove_tree(child);
  }
  if (::remove(path.c_str()) != 0 && errno != ENOENT)
    throw os_error("cannot remove " + path.string(), errno);
}

}  // namespace regraft::worker
