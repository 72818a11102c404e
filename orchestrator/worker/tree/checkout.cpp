#include "worker/tree/checkout.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <ranges>

#include "base/error.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

constexpr std::size_t kMaxNinjaLogBytes = std::size_t{256} << 20U;

std::set<std::string> objects_of_ninja(const Path& root, const FileStates& present) {
  constexpr std::string_view kLog = ".ninja_log";
  std::set<std::string> objects;
  for (const auto& [path, state] : present) {
    if (path != kLog && !path.ends_with("/.ninja_log")) continue;
    if (!S_ISREG(state.mode) || std::cmp_greater(state.size, kMaxNinjaLogBytes)) continue;
    objects.merge(ninja_objects(path.substr(0, path.size() - kLog.size()),
                                read_file(root / path, kMaxNinjaLogBytes)));
  }
  return objects;
}

bool is_current(const FileState& state, const git::Node& wanted, const ManifestEntry* known) {
  if (wanted.is_folder()) return state.is_folder();
  return known != nullptr && known->state == state && !known->edited && known->source == wanted;
}

// Leaves in `present` what stays. Going backwards, a folder's content is settled before it is.
void remove_unwanted(const Path& root, const Listing& listing, const Previous& previous,
                     FileStates& present) {
  const auto objects = previous.carry_over == CarryOver::kNothing ? std::set<std::string>()
                                                                  : objects_of_ninja(root, present);
  std::vector<std::string> removed;
  for (const auto& [path, state] : std::views::reverse(present)) {
    const auto found = previous.manifest.find(path);
    const ManifestEntry* known = found == previous.manifest.end() ? nullptr : &found->second;
    const bool is_output = known != nullptr && !known->source.exists() && known->state == state;
    if (const auto wanted = listing.find(path); wanted != listing.end()) {
      if (is_current(state, wanted->second.node, known)) continue;
      remove_tree(root / path);
    } else if (is_output && previous.carry_over == CarryOver::kEverything) {
      continue;
    } else if (state.is_folder()) {
      if (rmdir((root / path).c_str()) != 0) continue;  // It holds something that stays.
    } else {
      const bool was_source = known != nullptr && known->source.exists();
      if (!was_source && objects.contains(path)) continue;
      remove_tree(root / path);
    }
    removed.push_back(path);
  }
  for (const std::string& path : removed) present.erase(path);
}

// Nothing is there yet, and each folder above is a real one: no link can lead the write elsewhere.
void write_entry(const std::string& path, const git::Node& node, const ObjectCache& objects) {
  if (node.is_folder()) {
    if (mkdir(path.c_str(), 0777) != 0) throw os_error("cannot create " + path, errno);
  } else if (node.mode == git::Mode::kSymlink) {
    if (symlink(objects.read(node.id).c_str(), path.c_str()) != 0) {
      const int number = errno;
      const bool is_bad_target = number == ENOENT || number == ENAMETOOLONG;
      throw os_error("cannot create the link " + path, number,
                     is_bad_target ? Error::Kind::kInput : Error::Kind::kExternal);
    }
  } else {
    const mode_t mode = node.mode == git::Mode::kExecutable ? 0777 : 0666;
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file.is_open()) throw os_error("cannot write " + path, errno);
    objects.read(node.id, [&](std::string_view piece) { file.write_all(piece, path); });
  }
}

void write_missing(const Path& root, const Listing& listing, const FileStates& present,
                   ObjectCache& objects, const Cancel& cancel) {
  std::vector<const Listing::value_type*> missing;
  std::map<const Origin*, std::vector<ObjectName>> wanted;
  for (const auto& item : listing) {
    const auto& [path, entry] = item;
    if (present.contains(path)) continue;
    missing.push_back(&item);
    if (entry.origin) {
      wanted[entry.origin.get()].push_back(
          {entry.node.id, path.substr(entry.origin->prefix.size())});
    }
  }
  for (const auto& [origin, names] : wanted) objects.fetch(origin->lineage, names);
  for (const auto* item : missing) {
    cancel.check();
    write_entry(root.native() + "/" + item->first, item->second.node, objects);
  }
}

}  // namespace

Manifest check_out(const Path& root, const Listing& listing, const Previous& previous,
                   ObjectCache& objects, const Cancel& cancel) {
  make_directories(root);
  FileStates present = scan_folder(root);
  remove_unwanted(root, listing, previous, present);
  write_missing(root, listing, present, objects, cancel);

  Manifest manifest;
  for (const auto& [path, state] : scan_folder(root)) {
    const auto listed = listing.find(path);
    manifest.emplace_hint(
        manifest.end(), path,
        ManifestEntry{state, listed == listing.end() ? git::Node() : listed->second.node});
  }
  return manifest;
}

bool restore_to(const Path& root, const Manifest& manifest) {
  make_directories(root);
  std::size_t intact = 0;
  for (const auto& [path, state] : scan_folder(root)) {
    if (const auto known = manifest.find(path); known == manifest.end()) {
      remove_tree(root / path);
    } else if (known->second.state == state) {
      ++intact;
    }
  }
  return intact == manifest.size() && !manifest.empty();
}

Manifest survey_build(const Path& root, const Manifest& checked_out, bool succeeded) {
  Manifest manifest;
  for (const auto& [path, state] : scan_folder(root)) {
    const auto known = checked_out.find(path);
    const bool was_written = known == checked_out.end() || known->second.state != state;
    ManifestEntry entry{.state = state};
    if (known != checked_out.end()) entry.source = known->second.source;
    entry.edited = was_written && entry.source.exists();
    if (was_written && !succeeded && !entry.edited) continue;
    manifest.emplace_hint(manifest.end(), path, std::move(entry));
  }
  return manifest;
}

}  // namespace regraft::worker
