#include "runner/artifact_manifest.hpp"

#include <sys/stat.h>

#include "base/compress.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "protocol/codec.hpp"
#include "protocol/frames.hpp"

namespace regraft::runner {
namespace {

// Each lies in a folder of the artifact, so no link can lead a write elsewhere.
bool is_sound(const std::string& path, const ArtifactEntry& entry, const ArtifactEntries& all) {
  const std::size_t slash = path.rfind('/');
  const std::string name = path.substr(slash + 1);
  if (name.empty() || name == "." || name == ".." || contains(path, std::string_view("\0", 1)))
    return false;
  if (slash != std::string::npos) {
    const auto parent = all.find(path.substr(0, slash));
    if (parent == all.end() || !S_ISDIR(parent->second.mode)) return false;
  }
  if (!S_ISREG(entry.mode)) {
    return entry.blocks.empty() && (S_ISDIR(entry.mode) || S_ISLNK(entry.mode));
  }
  const std::int64_t room = std::ssize(entry.blocks) * kBlockBytes;
  return entry.size >= 0 && entry.size <= room && entry.size > room - kBlockBytes;
}

}  // namespace

std::string pack_manifest(const ArtifactManifest& manifest) {
  const std::string bytes = protocol::encode(manifest);
  if (bytes.size() > protocol::kMaxMessageBytes) {
    throw input_error("the build left {} files, whose list is past the limit of {} bytes",
                      manifest.entries.size(), protocol::kMaxMessageBytes);
  }
  return compress(bytes);
}

ArtifactManifest unpack_manifest(std::string_view packed) {
  auto manifest =
      protocol::decode<ArtifactManifest>(decompress(packed, protocol::kMaxMessageBytes));
  if (!manifest.setting.folder.starts_with('/')) throw external_error("an artifact has no folder");
  for (const auto& [path, entry] : manifest.entries) {
    if (!is_sound(path, entry, manifest.entries)) {
      throw external_error("an artifact holds the unsound entry \"{}\"", path);
    }
  }
  return manifest;
}

std::optional<std::string> open_block(std::string_view compressed, const std::string& hash) {
  try {
    std::string bytes = decompress(compressed, kBlockBytes);
    if (sha256_hex(bytes) == hash) return bytes;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace regraft::runner
