// A run while this process works on it.
#pragma once

#include <thread>

#include "base/cancel.hpp"
#include "base/progress.hpp"
#include "model/verification.hpp"
#include "store/database.hpp"

namespace regraft::flow {

// Stores the run and keeps renewing its lease. Destroyed before `finish`, it ends the run as
// interrupted; if the process dies, the lease runs out to the same effect.
class LiveRun {
 public:
  LiveRun(store::Database& database, Progress& progress, const RunHeader& header);
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;
  ~LiveRun();

  [[nodiscard]] RunId id() const { return id_; }
  void interrupt(std::string_view reason);
  Verification finish();

 private:
  store::Database& database_;
  Progress& progress_;
  RunId id_;
  bool ended_ = false;
  Cancel stop_;
  std::thread renewer_;
};

// Concludes a run from what is stored of it, and stores that.
Verification conclude_run(store::Database& database, RunId run);

}  // namespace regraft::flow
