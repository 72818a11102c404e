// Brings a commit into a work tree and builds it there.
#pragma once

#include <map>

#include "runner/channel.hpp"
#include "worker/shell.hpp"
#include "worker/tree/work_tree.hpp"

namespace regraft::worker {

class Builder {
 public:
  // The references must outlive it.
  Builder(const runner::OpenRequest& session, const std::vector<Device>& devices, Path work_root,
          runner::Channel& channel, Shell& shell, Cancel cancel);

  // A commit that no runner could check out is an input error.
  [[nodiscard]] BuildResult build(const runner::BuildRequest& request, const TextSink& output);
  // An Error unless that side has been through `build`.
  [[nodiscard]] const WorkTree& tree(Side side) const;

 private:
  [[nodiscard]] BuildResult run_commands(WorkTree& tree, const TextSink& output);

  const runner::OpenRequest& session_;
  Path work_root_;
  Path pool_;
  std::string settings_;
  runner::Channel& channel_;
  Shell& shell_;
  Cancel cancel_;
  std::map<Side, WorkTree> trees_;
};

}  // namespace regraft::worker
