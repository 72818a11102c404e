// Running a platform's `prepare` and `build` in a clean checkout, and seeing what they install.
#pragma once

#include "worker/side.hpp"
#include "worker/tree/work_tree.hpp"

namespace regraft::worker {

struct FinishedBuild {
  BuildResult result{};
  FileStates files{};     // Of the checkout.
  FileStates programs{};  // Those that it ran outside the tree, where it was watched.
};

// The references must outlive it.
class CleanBuild {
 public:
  CleanBuild(const SideContext& context, const config::Platform& platform, const Listing& listing,
             WorkTree& tree, Installation& installation)
      : context_(context),
        platform_(platform),
        listing_(listing),
        tree_(tree),
        installation_(installation) {}

  // The caller then has the tree keep or abandon the build.
  [[nodiscard]] FinishedBuild run(PlaceLocks& locks, const TextSink& output);

 private:
  void check_out();
  [[nodiscard]] BuildResult run_watched(PlaceLocks& locks, FileStates& programs,
                                        const TextSink& output);
  [[nodiscard]] BuildResult run_commands(const TextSink& output);

  const SideContext& context_;
  const config::Platform& platform_;
  const Listing& listing_;
  WorkTree& tree_;
  Installation& installation_;
  bool needs_privileges_ = false;  // The build runs `sudo` or the like, so it cannot be watched.
};

}  // namespace regraft::worker
