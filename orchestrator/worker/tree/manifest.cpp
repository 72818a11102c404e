#include "worker/tree/manifest.hpp"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <memory>
#include <thread>

#include "base/compress.hpp"
#include "base/error.hpp"
#include "protocol/codec.hpp"

namespace regraft::worker {

void fields(auto& io, ManifestEntry& entry) {
  io(entry.state.mode, entry.state.size, entry.state.changed, entry.source.mode, entry.source.id,
     entry.edited);
}

namespace {

constexpr std::size_t kMaxManifestBytes = std::size_t{2} << 30U;

std::int64_t nanoseconds_of(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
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
    if (name == "." || name == ".." || lstat((path + name).c_str(), &status) != 0) continue;
    if (S_ISDIR(status.st_mode)) {
      if ((status.st_mode & S_IRWXU) != S_IRWXU)
        chmod((path + name).c_str(), status.st_mode | S_IRWXU);
      states[prefix + name] = {.mode = S_IFDIR};
      pending.push_back(prefix + name + "/");
    } else {
      states[prefix + name] = {status.st_mode, status.st_size, nanoseconds_of(status.st_ctim)};
    }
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

Manifest load_manifest(const Path& file) {
  try {
    return protocol::decode<Manifest>(
        decompress(read_file(file, kMaxManifestBytes), kMaxManifestBytes));
  } catch (const Error&) {
    return {};
  }
}

void save_manifest(const Path& file, const Manifest& manifest) {
  write_file(file, compress(protocol::encode(manifest)));
}

}  // namespace regraft::worker
