// A side that is built where it is tested, in a work tree of its own.
#pragma once

#include "worker/clean_build.hpp"

namespace regraft::worker {

class BuiltSide : public HeldSide {
 public:
  // Takes a tree. A commit that no runner could check out is an input error.
  BuiltSide(const SideContext& context, runner::BuildRequest order);

  // Builds from a clean checkout, unless the tree has this very build.
  [[nodiscard]] BuildResult build(const TextSink& output);

  void make_attempt(const Attempt& attempt) override;
  [[nodiscard]] config::Suite adapted(config::Suite suite) const override;

 private:
  [[nodiscard]] bool restore(PlaceLocks& locks);
  [[nodiscard]] BuildResult build_clean(PlaceLocks& locks, const TextSink& output);

  const SideContext& context_;
  runner::BuildRequest order_;
  Listing listing_;
  WorkTree tree_;
  Installation installation_;
  CleanBuild clean_build_;
  bool is_untouched_ = false;  // The tree was built or restored, and no test has run since.
};

}  // namespace regraft::worker
