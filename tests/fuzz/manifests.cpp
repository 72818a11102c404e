// An artifact's manifest, before compression. A builder writes it, and another runner obeys it.

#include <sys/stat.h>

#include "base/compress.hpp"
#include "base/files.hpp"
#include "runner/artifact_manifest.hpp"
#include "target.hpp"

void regraft::fuzz(std::string_view input) {
  require(!runner::open_block(input, std::string(64, '0')), "a block is held against its name");

  const runner::ArtifactManifest manifest = runner::unpack_manifest(compress(input));
  for (const auto& [name, entry] : manifest.entries) {
    const Path path = name;
    require(path.is_relative() && path.lexically_normal().native() == name && *path.begin() != "..",
            "an entry stays inside the folder");
    const auto parent = manifest.entries.find(path.parent_path());
    require(!path.has_parent_path() ||
                (parent != manifest.entries.end() && S_ISDIR(parent->second.mode)),
            "no link leads to an entry");
    require(!S_ISREG(entry.mode) || entry.size <= std::ssize(entry.blocks) * runner::kBlockBytes,
            "a file's blocks hold all of it");
  }
  const std::string packed = runner::pack_manifest(manifest);
  require_unrefused(
      [&] { return runner::pack_manifest(runner::unpack_manifest(packed)) == packed; },
      "it reads back");
}
