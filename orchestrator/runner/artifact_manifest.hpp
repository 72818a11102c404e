// What an artifact consists of. Files are cut into blocks, which are named by their SHA-256, so
// that whoever has a block need not be sent it, and whoever gets one can check it. No I/O.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::runner {

inline constexpr std::int64_t kBlockBytes = 1 << 20;  // A file's last block may be shorter.

// A file, a link or a folder.
struct ArtifactEntry {
  std::uint32_t mode = 0;
  std::int64_t modified = 0;
  std::int64_t size = 0;
  std::vector<std::string> blocks{};
  std::string target{};  // A link's.

  [[nodiscard]] bool has_content_of(const ArtifactEntry& other) const {
    return mode == other.mode && blocks == other.blocks && target == other.target;
  }
};

void fields(auto& io, ArtifactEntry& v) { io(v.mode, v.modified, v.size, v.blocks, v.target); }

// By path within a tree's folder, so a folder comes before what it holds.
using ArtifactEntries = std::map<std::string, ArtifactEntry>;

// By size and time alone, which the nodes of a cluster have in common.
struct ProgramVersion {
  std::int64_t size = 0;
  std::int64_t modified = 0;

  friend bool operator==(const ProgramVersion&, const ProgramVersion&) = default;
};

void fields(auto& io, ProgramVersion& v) { io(v.size, v.modified); }

// What an artifact is known by beforehand: digests of its files, and of its commands and toolchain.
struct ArtifactKey {
  std::string files{};
  std::string settings{};
};

void fields(auto& io, ArtifactKey& v) { io(v.files, v.settings); }

// What else a build proved to depend on.
struct BuildDependencies {
  std::string platform{};  // Set where it may have read REGRAFT_PLATFORM.
  std::map<std::string, ProgramVersion> programs{};

  [[nodiscard]] bool serves(const std::string& name) const {
    return platform.empty() || platform == name;
  }
};

void fields(auto& io, BuildDependencies& v) { io(v.platform, v.programs); }

// What a build needs of the machine that runs it.
struct BuildSetting {
  std::string folder{};  // The path that it was built at.
  std::string home{};    // Set where it installed into the home folder.
  bool needs_sandbox = false;
  std::map<std::string, std::string> outside_links{};  // Their targets, by path.
};

void fields(auto& io, BuildSetting& v) { io(v.folder, v.home, v.needs_sandbox, v.outside_links); }

struct ArtifactManifest {
  BuildDependencies dependencies{};
  BuildSetting setting{};
  ArtifactEntries entries{};
};

void fields(auto& io, ArtifactManifest& v) { io(v.dependencies, v.setting, v.entries); }

[[nodiscard]] std::string pack_manifest(const ArtifactManifest& manifest);
// One that is damaged, or that names a path outside its folder, is an Error.
[[nodiscard]] ArtifactManifest unpack_manifest(std::string_view packed);

// A block's bytes. Nothing where they are not those that `hash` names.
[[nodiscard]] std::optional<std::string> open_block(std::string_view compressed,
                                                    const std::string& hash);

}  // namespace regraft::runner
