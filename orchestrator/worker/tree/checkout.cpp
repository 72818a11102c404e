#include "worker/tree/checkout.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

bool is_current(const std::string& path, const FileState& state, const Listing& listing,
                const Manifest& previous) {
  const auto wanted = listing.find(path);
  if (wanted == listing.end()) return false;
  if (wanted->second.node.is_folder()) return state.is_folder();
  const auto known = previous.find(path);
  return known != previous.end() && known->second.state == state &&
         known->second.source == wanted->second.node;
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

// By the clock that stamps the build's outputs, which on a network disk is not ours.
std::int64_t time_on_disk(const Path& folder) {
  const Path probe = folder / "clock";
  write_file(probe, "");
  return state_of(probe).modified;
}

}  // namespace

void write_sources(const Path& root, const Listing& listing, const std::vector<std::string>& paths,
                   ObjectCache& objects, const Cancel& cancel) {
  std::map<const Origin*, std::vector<ObjectName>> wanted;
  for (const std::string& path : paths) {
    if (const ListedEntry& entry = listing.at(path); entry.origin) {
      wanted[entry.origin.get()].push_back(
          {entry.node.id, path.substr(entry.origin->prefix.size())});
    }
  }
  for (const auto& [origin, names] : wanted) objects.fetch(origin->lineage, names);
  for (const std::string& path : paths) {
    cancel.check();
    write_entry(root.native() + "/" + path, listing.at(path).node, objects);
  }
}

Manifest check_out(const Path& root, const Listing& listing, const Manifest& previous,
                   ObjectCache& objects, const Cancel& cancel) {
  make_directories(root);
  FileStates present = scan_folder(root);
  std::erase_if(present, [&](const FileStates::value_type& item) {
    if (is_current(item.first, item.second, listing, previous)) return false;
    remove_tree(root / item.first);
    return true;
  });
  std::vector<std::string> missing;
  for (const auto& [path, entry] : listing) {
    if (!present.contains(path)) missing.push_back(path);
  }
  write_sources(root, listing, missing, objects, cancel);

  const std::int64_t time = time_on_disk(root.parent_path());
  Manifest manifest;
  for (const auto& [path, entry] : listing) {
    const std::string file = root.native() + "/" + path;
    set_modified(file, time);
    manifest.emplace_hint(manifest.end(), path, ManifestEntry{state_of(file), entry.node});
  }
  wait_for_clock_tick();
  return manifest;
}

}  // namespace regraft::worker
