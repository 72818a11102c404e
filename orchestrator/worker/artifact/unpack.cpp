#include "worker/artifact/unpack.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <ranges>
#include <unordered_map>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace regraft::worker {
namespace {

class Unpacker {
 public:
  Unpacker(const TreeFolder& tree, const runner::ArtifactEntries& wanted, Cancel cancel)
      : tree_(tree),
        wanted_(wanted),
        cancel_(std::move(cancel)),
        old_folder_(tree.folder() / "old") {}

  // Leaves only what is right already, in the folder and in `held`. Outdated files are set aside,
  // since some of their blocks may be wanted. False where nothing differed.
  bool clear_out(Contents& held) {
    remove_tree(old_folder_);
    Contents kept;
    bool changed = false;
    const FileStates present = scan_parts(tree_);
    for (const auto& [path, state] :
         std::views::reverse(present)) {  // A folder's files come first.
      const auto want = wanted_.find(path);
      const auto known = held.find(path);
      const bool is_known = known != held.end();
      if (want != wanted_.end() && is_known && known->second.state == state &&
          known->second.entry.has_content_of(want->second)) {
        kept.insert(kept.begin(), held.extract(known));
        continue;
      }
      changed = true;
      if (is_known && S_ISREG(state.mode)) set_aside(path, known->second);
      remove_tree(file_at(path));
    }
    changed = changed || kept.size() != wanted_.size();
    held = std::move(kept);
    return changed;
  }

  // Files are left empty, and their blocks noted as needed.
  void create_missing(const Contents& held) {
    for (const auto& [path, entry] : wanted_) {
      if (held.contains(path)) continue;
      const std::string file = file_at(path);
      const bool made =
          S_ISDIR(entry.mode) ? mkdir(file.c_str(), 0777) == 0
          : S_ISLNK(entry.mode)
              ? symlink(entry.target.c_str(), file.c_str()) == 0
              : Descriptor(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600))
                    .is_open();
      if (!made) throw os_error("cannot create " + file, errno);
      for (std::size_t index = 0; index < entry.blocks.size(); ++index) {
        std::vector<Place>& places = needed_[entry.blocks[index]];
        if (places.empty()) order_.push_back(&entry.blocks[index]);
        places.push_back({&path, index});
      }
    }
  }

  void fill(const Contents& held, const BlockSources& sources) {
    copy_from(old_folder_, old_);
    remove_tree(old_folder_);
    copy_from(tree_.folder(), held);
    if (needed_.empty()) return;
    for (const Path& folder : sources.neighbours()) {
      copy_from(folder, load_contents(folder));
      if (needed_.empty()) return;
    }
    std::vector<std::string> hashes;
    for (const std::string* hash : order_) {
      if (needed_.contains(*hash)) hashes.push_back(*hash);
    }
    std::size_t next = 0;
    sources.fetch(hashes, [&](std::string_view bytes) { write_block(hashes.at(next++), bytes); });
  }

  // Times are the builder's, so that build tools and Python find their outputs up to date.
  bool set_modes_and_times(Contents& held) const {
    bool changed = false;
    for (const auto& [path, entry] : wanted_) {
      const auto [item, is_new] = held.try_emplace(path);
      if (!is_new && item->second.entry.modified == entry.modified) continue;
      const std::string file = file_at(path);
      if (S_ISREG(entry.mode) && chmod(file.c_str(), entry.mode & ACCESSPERMS) != 0) {
        throw os_error("cannot write " + file, errno);
      }
      if (!S_ISDIR(entry.mode)) set_modified(file, entry.modified);
      item->second = {entry, state_of(file)};
      changed = true;
    }
    return changed;
  }

 private:
  struct Place {
    const std::string* path;
    std::size_t index;
  };

  [[nodiscard]] std::string file_at(const std::string& path) const {
    return tree_.folder().native() + "/" + path;
  }

  void set_aside(const std::string& path, const HeldEntry& held) {
    if (old_.empty()) make_directories(old_folder_);
    const std::string name = std::to_string(old_.size());
    if (::rename(file_at(path).c_str(), (old_folder_ / name).c_str()) == 0) old_[name] = held;
  }

  void copy_from(const Path& folder, const Contents& contents) {
    for (const auto& [path, held] : contents) {
      if (needed_.empty()) return;
      std::optional<BlockReader> reader;
      for (std::size_t index = 0; index < held.entry.blocks.size(); ++index) {
        const std::string& hash = held.entry.blocks[index];
        if (!needed_.contains(hash)) continue;
        if (!reader) reader.emplace(folder / path);
        if (const std::string bytes = reader->read(index); sha256_hex(bytes) == hash)
          write_block(hash, bytes);
      }
    }
  }

  void write_block(const std::string& hash, std::string_view bytes) {
    for (const auto& [path, index] : needed_.at(hash)) {
      cancel_.check();
      const std::string file = file_at(*path);
      const Descriptor out(::open(file.c_str(), O_WRONLY | O_NOFOLLOW | O_CLOEXEC));
      if (!out.is_open() ||
          lseek(out.get(), static_cast<off_t>(index) * runner::kBlockBytes, SEEK_SET) < 0) {
        throw os_error("cannot write " + file, errno);
      }
      out.write_all(bytes, file);
    }
    needed_.erase(hash);
  }

  const TreeFolder& tree_;
  const runner::ArtifactEntries& wanted_;
  Cancel cancel_;
  Path old_folder_;
  Contents old_;
  std::unordered_map<std::string_view, std::vector<Place>> needed_;
  std::vector<const std::string*>
      order_;  // Of the needed blocks, so that files are written from start to end.
};

}  // namespace

void unpack_artifact(const TreeFolder& tree, const runner::ArtifactEntries& wanted, Contents& held,
                     const BlockSources& sources, const Cancel& cancel) {
  Unpacker unpacker(tree, wanted, cancel);
  if (unpacker.clear_out(held)) {
    unpacker.create_missing(held);
    unpacker.fill(held, sources);
  }
  if (!unpacker.set_modes_and_times(held)) return;
  save_contents(tree.folder(), held);
  wait_for_clock_tick();
}

}  // namespace regraft::worker
