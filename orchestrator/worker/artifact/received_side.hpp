// A side that was built elsewhere, and came as an artifact.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/artifact/contents.hpp"
#include "worker/side.hpp"
#include "worker/tree/tree_choice.hpp"

namespace regraft::worker {

// Its calls may throw runner::CannotTravel and runner::ArtifactLost.
class ReceivedSide : public HeldSide {
 public:
  // Takes a tree and fills it, asking the coordinator for the blocks that this machine lacks.
  ReceivedSide(const SideContext& context, const runner::TakeRequest& request);

  void make_attempt(const Attempt& attempt) override;
  [[nodiscard]] config::Suite adapted(config::Suite suite) const override;
  void check_failures(const Batch& batch) const override;

 private:
  void restore();
  [[nodiscard]] std::vector<Path> neighbours() const;

  const SideContext& context_;
  config::Platform platform_;
  std::string id_;
  runner::ArtifactManifest manifest_;
  TreeOrder order_;
  LockedFolder folder_;
  Contents held_;
  std::optional<Installation> installation_;  // Read once the tree is at the path of its build.
  bool is_untouched_ = false;                 // The tree was restored, and no test has run since.
};

}  // namespace regraft::worker
