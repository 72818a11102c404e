// A finished build in the site's cache, which any session can take.
#pragma once

#include <memory>
#include <string>

#include "base/error.hpp"
#include "model/batch.hpp"

namespace regraft::runner {

// It stays in the cache for as long as anybody holds it. Thread-safe.
struct Artifact {
  std::string id{};       // The same for the same content.
  std::string builder{};  // The runner that made it.
};

using ArtifactPtr = std::shared_ptr<const Artifact>;

struct MadeArtifact {
  BuildResult result{};    // `reused` where nothing was built.
  ArtifactPtr artifact{};  // Null where it did not build.
};

// The build would not work as it was built, so its tests are undecided. Trying again does not help:
// the message says what does. The session is over.
class CannotTravel : public Error {
 public:
  explicit CannotTravel(const std::string& problem) : Error(Kind::kExternal, problem) {}
};

// The artifact proved damaged or outdated, and has left the cache: make it again. The runner is not
// at fault, but the session is over.
class ArtifactLost : public Error {
 public:
  ArtifactLost(std::string id, const std::string& problem)
      : Error(Kind::kExternal, problem), id_(std::move(id)) {}

  [[nodiscard]] const std::string& id() const { return id_; }

 private:
  std::string id_;
};

}  // namespace regraft::runner
