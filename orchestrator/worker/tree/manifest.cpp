#include "worker/tree/manifest.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <memory>
#include <thread>
#include <vector>

#include "base/error.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;

std::int64_t nanoseconds_of(const timespec& time) {
  return time.tv_sec * kNanosecondsPerSecond + time.tv_nsec;
}

FileState state_from(const struct stat& status) {
  if (S_ISDIR(status.st_mode)) return {.mode = S_IFDIR};
  return {status.st_mode, status.st_size, nanoseconds_of(status.st_ctim),
          nanoseconds_of(status.st_mtim)};
}

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};

// Adds the folder's entries, and the folders among them to `pending`.
void scan_entries(const std::string& root, const std::string& prefix, FileStates& states,
                  std::vector<std::string>& pending) {
  const std::string path = root + "/" + prefix;
  const std::unique_ptr<DIR, CloseFolder> folder(opendir(path.c_str()));
  if (!folder) throw os_error("cannot read " + path, errno);
  while (const dirent* entry = readdir(folder.get())) {
    const std::string name = static_cast<const char*>(entry->d_name);
    struct stat status{};
    if (name == "." || name == ".." ||
        fstatat(dirfd(folder.get()), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
      continue;
    }
    states.emplace(prefix + name, state_from(status));
    if (!S_ISDIR(status.st_mode)) continue;
    if ((status.st_mode & S_IRWXU) != S_IRWXU) {
      chmod((path + name).c_str(), status.st_mode | S_IRWXU);
    }
    pending.push_back(prefix + name + "/");
  }
}

// File times come from a clock that ticks every few milliseconds.
void wait_for_clock_to_pass(std::int64_t time) {
  constexpr int kLongestTickMs = 12;
  timespec clock{};
  for (int waited = 0; waited < kLongestTickMs; ++waited) {
    if (clock_gettime(CLOCK_REALTIME_COARSE, &clock) == 0 && nanoseconds_of(clock) > time) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

bool FileState::is_folder() const { return S_ISDIR(mode); }

FileState state_of(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? state_from(status) : FileState{};
}

FileStates scan_folder(const Path& root) {
  FileStates states;
  for (std::vector<std::string> pending = {""}; !pending.empty();) {
    const std::string prefix = std::move(pending.back());
    pending.pop_back();
    scan_entries(root, prefix, states, pending);
  }
  std::int64_t newest = 0;
  for (const auto& [path, state] : states) newest = std::max(newest, state.changed);
  wait_for_clock_to_pass(newest);
  return states;
}

void wait_for_clock_tick() {
  wait_for_clock_to_pass(
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
}

void copy_entry(const Path& from, const Path& to) {
  namespace fs = std::filesystem;
  make_directories(to.parent_path());
  const Path beside = to.parent_path() / fmt::format(".regraft-copy-{}", getpid());
  remove_tree(beside);
  std::error_code problem;
  fs::copy(from, beside, fs::copy_options::copy_symlinks, problem);
  if (!problem) {
    set_modified(beside, state_of(from).modified);
    fs::rename(beside, to, problem);
  }
  if (problem) {
    remove_tree(beside);
    throw os_error(fmt::format("cannot copy {} to {}", from.string(), to.string()),
                   problem.value());
  }
}

void set_modified(const std::string& path, std::int64_t nanoseconds) {
  const timespec time{nanoseconds / kNanosecondsPerSecond, nanoseconds % kNanosecondsPerSecond};
  const std::array<timespec, 2> times = {{{0, UTIME_OMIT}, nanoseconds > 0 ? time : timespec{}}};
  if (utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0) {
    throw os_error("cannot set the time of " + path, errno);
  }
}

}  // namespace regraft::worker
