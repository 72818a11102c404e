// One side of a comparison on this machine: a commit, built in a work tree of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/channel.hpp"
#include "worker/install/installation.hpp"
#include "worker/shell.hpp"
#include "worker/tree/work_tree.hpp"

namespace regraft::worker {

// What the sides of one session share. The references must outlive them.
struct SideContext {
  const runner::OpenRequest& session;
  std::vector<Device> devices;
  Path work_root;
  runner::Channel& channel;
  Shell& shell;
  Cancel cancel;
};

class BuiltSide {
 public:
  // Takes a tree. A commit that no runner could check out is an input error.
  BuiltSide(const SideContext& context, runner::BuildRequest order);

  // Builds from a clean checkout, unless the tree has this very build.
  [[nodiscard]] BuildResult build(const TextSink& output);

  // Makes the tree and what it installed as the build left them, and points the shell at them.
  // They stay so while the result lives.
  [[nodiscard]] PlaceLocks prepare_attempt();

  [[nodiscard]] const WorkTree& tree() const { return tree_; }

 private:
  [[nodiscard]] ObjectCache open_objects() const;
  [[nodiscard]] Listing list_files() const;
  [[nodiscard]] PlaceLocks new_locks() const;
  void enter(bool to_build);
  [[nodiscard]] bool restore(PlaceLocks& locks);
  [[nodiscard]] BuildResult build_clean(PlaceLocks& locks, const TextSink& output);
  [[nodiscard]] BuildResult run_watched(PlaceLocks& locks, FileStates& programs,
                                        const TextSink& output);
  [[nodiscard]] BuildResult run_commands(const TextSink& output);

  const SideContext& context_;
  runner::BuildRequest order_;
  std::string pool_;  // Names the repository and the level of trust.
  Listing listing_;
  WorkTree tree_;
  InstallRegistry registry_;
  Installation installation_;
  bool needs_privileges_ = false;  // The build runs `sudo` or the like, so it cannot be watched.
};

}  // namespace regraft::worker
