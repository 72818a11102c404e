#include "worker/tree/snapshot.hpp"

#include <sys/stat.h>

#include "worker/tree/disk.hpp"
#include "worker/tree/record.hpp"

namespace regraft::worker {
namespace {

bool is_cheap_to_copy(const std::string& path, const FileState& state) {
  constexpr std::int64_t kLargeBytes = 512 << 10;
  return state.size < kLargeBytes && !path.ends_with(".o");
}

bool can_be_copied(const FileState& state) {
  return S_ISLNK(state.mode) || (S_ISREG(state.mode) && (state.mode & S_IRUSR) != 0);
}

}  // namespace

Snapshot::Snapshot(Path root)
    : root_(std::move(root)),
      copies_(root_.native() + ".copies"),
      record_(root_.native() + ".manifest"),
      manifest_(load_record<Manifest>(record_)) {}

void Snapshot::reset(Manifest sources) {
  remove_tree(copies_);
  manifest_ = std::move(sources);
  save_record(record_, manifest_);
}

void Snapshot::take(const FileStates& files, bool copy_all) {
  Manifest built;
  disk_usage_ = 0;
  for (const auto& [path, state] : files) {
    ManifestEntry entry{.state = state};
    disk_usage_ += disk_footprint(state.size);
    if (const auto known = manifest_.find(path);
        known != manifest_.end() && known->second.state == state) {
      entry.source = known->second.source;
    } else if (can_be_copied(state) && (copy_all || is_cheap_to_copy(path, state))) {
      copy_entry(root_ / path, copies_ / path);
      disk_usage_ += disk_footprint(state.size);
    }
    built.emplace_hint(built.end(), path, std::move(entry));
  }
  manifest_ = std::move(built);
  save_record(record_, manifest_);
}

bool Snapshot::restore(const SourceWriter& write_sources) {
  if (!state_of(root_).is_folder()) remove_tree(root_);
  make_directories(root_);
  // Both are in order, so one pass compares them. A folder comes before what it holds.
  std::vector<Manifest::iterator> lost;
  auto wanted = manifest_.begin();
  for (const auto& [path, state] : scan_folder(root_)) {
    while (wanted != manifest_.end() && wanted->first < path) lost.push_back(wanted++);
    if (wanted != manifest_.end() && wanted->first == path && wanted->second.state == state) {
      ++wanted;
    } else {
      remove_tree(root_ / path);
    }
  }
  while (wanted != manifest_.end()) lost.push_back(wanted++);
  if (lost.empty()) return true;

  std::vector<std::string> sources;
  for (const auto& item : lost) {
    const auto& [path, entry] = *item;
    if (entry.state.is_folder()) {
      make_directories(root_ / path);
    } else if (entry.source.exists()) {
      sources.push_back(path);
    } else if (state_of(copies_ / path).exists()) {
      copy_entry(copies_ / path, root_ / path);
    } else if (can_be_copied(entry.state)) {
      return false;
    }
  }
  if (!sources.empty()) write_sources(sources);
  for (const auto& item : lost) {
    auto& [path, entry] = *item;
    if (entry.source.exists() && !entry.state.is_folder()) {
      set_modified(root_ / path, entry.state.modified);
    }
    entry.state = state_of(root_ / path);
  }
  wait_for_clock_tick();
  return true;
}

}  // namespace regraft::worker
