// The ledger of a repository lists the files that its builds have installed, each as it was left. A
// file that differs from its entry has been changed by somebody else, and is never removed.
#include "worker/install/installation.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <ranges>
#include <thread>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "worker/install/places.hpp"
#include "worker/tree/disk.hpp"
#include "worker/tree/record.hpp"

namespace regraft::worker {

void fields(auto& io, InstalledFile& file) {
  io(file.state, file.own_code, file.built_at, file.platform);
}
void fields(auto& io, InstallRecord& record) { io(record.files, record.built_at, record.sight); }

namespace {

// Names the latest build that may have installed unseen. It is a file of the registry, and a place.
constexpr const char* kLatestUnseen = "latest-unseen-build";

// Python takes a cached module for current if its source has the same size and second.
void remove_bytecode(const Path& source) {
  if (source.extension() != ".py") return;
  for (const Path& cached : children_of(source.parent_path() / "__pycache__")) {
    if (cached.filename().native().starts_with(source.stem().native() + ".")) remove_tree(cached);
  }
}

bool is_as_left(const InstalledFiles& files, const std::string& path) {
  const auto found = files.find(path);
  return found != files.end() && found->second.state == state_of(path);
}

// One that another build installed, and that this one has no copy of.
bool is_foreign_dependency(const InstalledFiles& ledger, const std::string& path,
                           const InstallRecord& ours) {
  return !ledger.at(path).own_code && !ours.files.contains(path) && prefix_of(path) != path &&
         is_as_left(ledger, path);
}

// A later build changed a dependency that this one found in place.
bool has_later_dependency(const InstalledFiles& ledger, const InstallRecord& ours) {
  return std::ranges::any_of(ledger, [&](const InstalledFiles::value_type& item) {
    return item.second.built_at > ours.built_at && is_foreign_dependency(ledger, item.first, ours);
  });
}

void remove_code_of_others(const InstalledFiles& ledger, const InstalledFiles& ours) {
  for (const auto& [path, file] : ledger) {
    if (!file.own_code || ours.contains(path) || !is_as_left(ledger, path) ||
        file.state.is_folder()) {
      continue;
    }
    remove_tree(path);
    remove_bytecode(path);
  }
}

// Long past, so that `cp -u`, CMake and setuptools replace the file, and not that of another build.
std::int64_t old_time_for(std::int64_t built_at) {
  constexpr std::int64_t kYear2000 = 946'684'800;
  constexpr std::int64_t kSpread = 100'000'000;
  return (kYear2000 + 2 * (built_at / 1000 % kSpread)) * 1'000'000'000;
}

// The files at these paths that have changed, each with whether it is new.
std::map<std::string, bool> files_written(const FileStates& before) {
  std::map<std::string, bool> written;
  const auto add = [&](const std::string& path, const FileState& state, bool is_new) {
    const bool is_bytecode = contains(path, "/__pycache__/");
    if (!is_bytecode && (S_ISREG(state.mode) || S_ISLNK(state.mode))) written[path] = is_new;
  };
  for (const auto& [path, old] : before) {
    const FileState state = state_of(path);
    if (state == old) continue;
    add(path, state, !old.exists());
    if (!state.is_folder()) continue;
    for (const auto& [inner, its] : scan_folder(path)) add(Path(path) / inner, its, true);
  }
  return written;
}

}  // namespace

Installation::Installation(Path folder, InstallRegistry registry)
    : folder_(std::move(folder)),
      registry_(std::move(registry)),
      record_(load_record<InstallRecord>(folder_ / "record")) {}

Path Installation::copy_of(const std::string& path) const { return folder_ / sha256_hex(path); }
Path Installation::ledger_file() const { return registry_.folder / registry_.repository; }
Path Installation::list_file() const {
  return record_.sight == Sight::kWatched ? folder_ / "paths" : Path();
}

std::int64_t Installation::disk_usage() const {
  std::int64_t bytes = 0;
  for (const auto& [path, file] : record_.files) bytes += disk_footprint(file.state.size);
  return bytes;
}

InstalledFiles Installation::lock_ledger(PlaceLocks& locks) const {
  std::set<std::string> places;
  if (record_.sight == Sight::kUnseen) places.emplace(kLatestUnseen);
  for (const auto& [path, file] : record_.files) places.emplace(prefix_of(path));
  for (const auto& [path, file] : load_record<InstalledFiles>(ledger_file())) {
    if (file.own_code && file.platform == registry_.platform) places.emplace(prefix_of(path));
  }
  locks.take(places);
  // Read again, as another job may have changed it while we waited. Another platform's files matter
  // only under a prefix that this one uses too.
  auto ledger = load_record<InstalledFiles>(ledger_file());
  std::erase_if(ledger, [&](const InstalledFiles::value_type& item) {
    return (item.second.own_code || item.second.platform != registry_.platform) &&
           !places.contains(std::string(prefix_of(item.first)));
  });
  return ledger;
}

void Installation::update_ledger(const InstalledFiles& files) const {
  if (files.empty()) return;
  const FileLock lock = FileLock::acquire(ledger_file().native() + ".lock");
  auto ledger = load_record<InstalledFiles>(ledger_file());
  std::erase_if(ledger, [](const InstalledFiles::value_type& item) {
    return state_of(item.first) != item.second.state;
  });
  for (const auto& [path, file] : files) ledger[path] = file;
  save_record(ledger_file(), ledger);
  wait_for_clock_tick();
}

void Installation::start_build(PlaceLocks& locks, Sight sight) {
  remove_tree(folder_);
  before_.clear();
  write_waited_ = false;
  record_ = {.sight = sight};
  const InstalledFiles ledger = lock_ledger(locks);
  remove_code_of_others(ledger, {});
  // A script may take a folder as a sign that its content is there. One that is not empty stays.
  for (const auto& [path, file] : std::views::reverse(ledger)) {
    if (file.state.is_folder() && children_of(path).empty()) remove_tree(path);
  }
  record_.built_at =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  if (sight != Sight::kUnseen) return;
  // Installers compare times to the second, and this build's files must look newer.
  constexpr std::int64_t kGap = 1'100'000'000;
  const Path latest = registry_.folder / kLatestUnseen;
  const std::int64_t since = record_.built_at - state_of(latest).modified;
  std::this_thread::sleep_for(
      std::chrono::nanoseconds(std::clamp<std::int64_t>(kGap - since, 0, kGap)));
  save_record(latest, record_.built_at);
}

void Installation::note_write(const std::string& path, PlaceLocks& locks) {
  if (before_.contains(path) || contains(path, "/__pycache__/")) return;
  if (locks.take({std::string(prefix_of(path))})) write_waited_ = true;
  before_.emplace(path, state_of(path));
}

void Installation::note_folder(const std::string& path) {
  if (!state_of(path).exists()) new_folders_.insert(path);
}

bool Installation::may_have_lost_a_write() const {
  return write_waited_ && std::ranges::any_of(before_, [](const FileStates::value_type& item) {
           return item.second.exists() && state_of(item.first) == item.second;
         });
}

void Installation::finish_build(const BuildTraces& build, bool succeeded) {
  const std::map<std::string, bool> written = files_written(std::exchange(before_, {}));
  const std::set<std::string> own = own_code_among(written, build);
  std::string paths;
  for (const auto& [path, is_new] : written) {
    const bool own_code = own.contains(path);
    if (!own_code && prefix_of(path) == path && state_of(path).size == 0) continue;  // A marker.
    remove_bytecode(path);
    // A hard link shares its time with a file of the checkout or of a package cache.
    std::error_code unknown;
    if (own_code && std::filesystem::hard_link_count(path, unknown) == 1) {
      set_modified(path, old_time_for(record_.built_at));
    }
    if (succeeded) copy_entry(path, copy_of(path));
    record_.files[path] = {state_of(path), own_code, record_.built_at, registry_.platform};
    paths += path + "\n";
  }
  InstalledFiles entries = record_.files;
  for (const std::string& folder : std::exchange(new_folders_, {})) {
    const auto inside = own.lower_bound(folder + "/");
    if (inside != own.end() && inside->starts_with(folder + "/")) {
      entries[folder] = {state_of(folder), true, record_.built_at, registry_.platform};
    }
  }
  update_ledger(entries);
  if (record_.sight == Sight::kUnseen)
    save_record(registry_.folder / kLatestUnseen, record_.built_at);
  write_file(folder_ / "paths", paths);
  save_record(folder_ / "record", record_);
}

void Installation::add_dependencies(PlaceLocks& locks) {
  if (record_.sight != Sight::kWatched) return;
  const InstalledFiles ledger = lock_ledger(locks);
  for (const auto& [path, file] : ledger) {
    if (!is_foreign_dependency(ledger, path, record_)) continue;
    copy_entry(path, copy_of(path));
    record_.files[path] = file;
  }
  save_record(folder_ / "record", record_);
}

bool Installation::is_outdated(const InstalledFiles& ledger) const {
  if (record_.built_at == 0) return true;
  if (record_.sight == Sight::kUnseen &&
      load_record<std::int64_t>(registry_.folder / kLatestUnseen) != record_.built_at) {
    return true;
  }
  // Our copy would undo what somebody has since done to the file.
  const auto was_edited = [&](const InstalledFiles::value_type& item) {
    const std::string& path = item.first;
    return state_of(path).exists() && !is_as_left(ledger, path) &&
           !have_same_content(path, copy_of(path));
  };
  return has_later_dependency(ledger, record_) || std::ranges::any_of(record_.files, was_edited);
}

bool Installation::establish(PlaceLocks& locks) {
  const InstalledFiles ledger = lock_ledger(locks);
  return !is_outdated(ledger) && put_in_place(ledger);
}

bool Installation::establish_received(PlaceLocks& locks) {
  for (auto& [path, file] : record_.files) file.platform = registry_.platform;
  const InstalledFiles ledger = lock_ledger(locks);
  const bool is_spoilt = record_.sight == Sight::kWatched && has_later_dependency(ledger, record_);
  return !is_spoilt && put_in_place(ledger);
}

bool Installation::put_in_place(const InstalledFiles& ledger) {
  remove_code_of_others(ledger, record_.files);
  InstalledFiles restored;
  for (auto& [path, file] : record_.files) {
    if (state_of(path) == file.state) continue;
    if (!state_of(copy_of(path)).exists() || state_of(path).is_folder()) return false;
    copy_entry(copy_of(path), path);
    remove_bytecode(path);
    file.state = state_of(path);
    restored[path] = file;
  }
  update_ledger(restored);
  return true;
}

}  // namespace regraft::worker
