// A run while this process works on it.
#pragma once

#include <thread>

#include "flow/workspace.hpp"
#include "model/verification.hpp"

namespace regraft::flow {

// Stores the run and keeps renewing its lease. Destroyed before `finish`, it ends the run as
// interrupted; if the process dies, the lease runs out to the same effect.
class LiveRun {
 public:
  LiveRun(Workspace& workspace, const RunHeader& header);
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;
  ~LiveRun();

  [[nodiscard]] RunId id() const { return id_; }
  void interrupt(std::string_view reason);
  Verification finish();

 private:
  Workspace& workspace_;
  RunId id_;
  bool ended_ = false;
  Cancel stop_;
  std::thread renewer_;
};

// Concludes a run from what is stored of it, and stores that.
Verification conclude_run(Workspace& workspace, RunId run);

}  // namespace regraft::flow
