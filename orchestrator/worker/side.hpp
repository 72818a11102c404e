// One side of a comparison on this machine, and what the two kinds of side have in common.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runner/channel.hpp"
#include "worker/install/installation.hpp"
#include "worker/shell.hpp"
#include "worker/tree/listing.hpp"
#include "worker/tree/object_cache.hpp"
#include "worker/tree/tree_folder.hpp"

namespace regraft::worker {

// What the sides of one session share. The references must outlive them.
struct SideContext {
  const runner::OpenRequest& session;
  std::vector<Device> devices;
  Path work_root;
  runner::Channel& channel;
  Shell& shell;
  Cancel cancel;

  // Names the repository and the level of trust.
  [[nodiscard]] std::string pool() const;
  [[nodiscard]] ObjectCache open_objects() const;
  [[nodiscard]] Listing list_files(const Source& source) const;
  [[nodiscard]] Installation installation_in(const TreeFolder& tree,
                                             const config::Platform& platform) const;
  [[nodiscard]] PlaceLocks new_locks() const;

  // Each points the shell at a tree, for the commands that follow.
  void enter_to_build(const TreeFolder& tree, const config::Platform& platform) const;
  void enter_to_test(const TreeFolder& tree, const config::Platform& platform,
                     const Installation& installation) const;
};

class HeldSide {
 public:
  using Attempt = std::function<void(const TreeFolder&)>;

  virtual ~HeldSide() = default;

  // Makes the tree and what its build installed as the build left them, points the shell at them,
  // and keeps them so while `attempt` runs.
  virtual void make_attempt(const Attempt& attempt) = 0;
  // The suite as it has to run on this side.
  [[nodiscard]] virtual config::Suite adapted(config::Suite suite) const = 0;
  // Throws where a failure shows that this machine cannot run the build.
  virtual void check_failures(const Batch& /*batch*/) const {}
};

}  // namespace regraft::worker
