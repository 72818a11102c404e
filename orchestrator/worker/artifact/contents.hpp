// The part of a tree's folder that travels: the checkout, the sandbox's home, the copies of what
// the build installed, and the compilers' links.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "runner/artifact_manifest.hpp"
#include "worker/tree/manifest.hpp"
#include "worker/tree/tree_folder.hpp"

namespace regraft::worker {

// An entry, and the state that its file had when it was last known to be that.
struct HeldEntry {
  runner::ArtifactEntry entry{};
  FileState state{};
};

void fields(auto& io, HeldEntry& held) { io(held.entry, held.state); }

// By path within the folder.
using Contents = std::map<std::string, HeldEntry>;

[[nodiscard]] inline Path contents_file(const Path& folder) { return folder / "contents"; }
// Empty where the folder has held no artifact.
[[nodiscard]] Contents load_contents(const Path& folder);
void save_contents(const Path& folder, const Contents& contents);

[[nodiscard]] bool is_part_of_artifact(const std::string& path);
// `checkout` spares a scan of that part, where the caller has just made one.
[[nodiscard]] FileStates scan_parts(const TreeFolder& tree, const FileStates* checkout = nullptr);

// Reads a regular file a block at a time. Anything else reads as empty.
class BlockReader {
 public:
  explicit BlockReader(const Path& path);
  [[nodiscard]] std::string read(std::size_t index) const;

 private:
  Descriptor file_;
  std::int64_t size_ = 0;
};

}  // namespace regraft::worker
