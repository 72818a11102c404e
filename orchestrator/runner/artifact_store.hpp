// The site's cache of artifacts. Any number of threads and processes may use one folder, and any
// may be killed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/files.hpp"
#include "runner/artifact.hpp"
#include "runner/artifact_manifest.hpp"
#include "runner/messages.hpp"

namespace regraft::runner {

// Who may share builds. Scopes have no artifact and no block in common.
struct ArtifactScope {
  std::string name;

  // An outsider's builds keep to their own `branch`.
  [[nodiscard]] static ArtifactScope of(const std::string& repository, bool trusted,
                                        const std::string& branch);
};

struct ArtifactRecord {
  ArtifactScope scope{};
  ArtifactKey key{};
  std::string commands{};  // A digest.
  std::string builder{};
  BuildDependencies dependencies{};
  std::string manifest{};  // Packed.
};

// Every Artifact that a store gives out is one of these.
struct StoredArtifact : Artifact {
  ArtifactRecord record{};
  Descriptor pin{};  // While it is open, no block of the artifact is removed.
};

using StoredArtifactPtr = std::shared_ptr<const StoredArtifact>;

[[nodiscard]] inline const ArtifactRecord& record_of(const Artifact& artifact) {
  return static_cast<const StoredArtifact&>(artifact).record;
}

class ArtifactStore {
 public:
  ArtifactStore(Path folder, std::int64_t max_bytes)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  // Each waits until nobody else holds the turn to make this, and holds it while the result lives.
  // The first needs no builder; the second also knows two commits with the same files for one.
  [[nodiscard]] Descriptor take_turn(const BuildRequest& request, bool trusted,
                                     const Cancel& cancel) const;
  [[nodiscard]] Descriptor take_turn(const ArtifactScope& scope, const ArtifactKey& key,
                                     const Cancel& cancel) const;

  // Those with this key that are whole, the latest used first.
  [[nodiscard]] std::vector<StoredArtifactPtr> find(const ArtifactScope& scope,
                                                    const ArtifactKey& key) const;
  // The artifact of `request` that the toolchain of `like` made, or null. It needs no builder,
  // since one has just vouched for `like`.
  [[nodiscard]] ArtifactPtr find_like(const BuildRequest& request, const ArtifactPtr& like) const;
  // Puts off its removal, and lets `find_like` know it by this source.
  void mark_used(const StoredArtifact& artifact, const Source& source) const;
  // Nobody finds it again. Those who hold it can go on.
  void withdraw(const std::string& id) const;

  // Adding takes three steps: `begin`, `put_block` for each that is `lacking`, and `finish`, which
  // lets it be found and removes the artifacts unused for longest until the rest fit.
  [[nodiscard]] StoredArtifactPtr begin(const ArtifactScope& scope, const ArtifactKey& key,
                                        const config::Platform& platform, std::string builder,
                                        std::string manifest) const;
  [[nodiscard]] std::vector<std::string> lacking(const StoredArtifact& artifact) const;
  // False where it is not the block that `hash` names.
  [[nodiscard]] bool put_block(const ArtifactScope& scope, const std::string& hash,
                               std::string_view compressed) const;
  void finish(const StoredArtifact& artifact) const;

  // Compressed. Nothing where it is absent or damaged; no artifact that needs it is then found.
  [[nodiscard]] std::optional<std::string> block(const ArtifactScope& scope,
                                                 const std::string& hash) const;
  // Removes every damaged block, so that making the artifact again mends them all.
  void drop_damaged_blocks(const Artifact& artifact) const;

 private:
  [[nodiscard]] Descriptor wait_for_turn(const std::string& digest, const Cancel& cancel) const;
  [[nodiscard]] Path block_file(const std::string& name) const;
  [[nodiscard]] std::vector<StoredArtifactPtr> find_named(const std::string& key_name) const;
  void evict_to_fit() const;

  Path folder_;
  std::int64_t max_bytes_;
};

}  // namespace regraft::runner
