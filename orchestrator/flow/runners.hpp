// The site's runners: which of them fit, and leasing one.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "flow/session.hpp"
#include "flow/workspace.hpp"

namespace regraft::flow {

class RunnerSite;

struct LeaseRequest {
  config::Platform platform;
  std::vector<std::string> needs{};  // Beyond the platform's: those of the suites that will run.
  std::string branch{};              // Work trees are kept for each; may be empty.
  bool trusted = true;               // An outsider's code shares no folder with trusted code.
  std::vector<std::string> avoid{};  // Runners that failed this work: used only if no other fits.
};

// Made on the workspace's thread, then safe to share among threads. It must outlive its sessions.
// It writes to the database on a connection of its own, so hold no transaction across a call.
class Runners {
 public:
  explicit Runners(Workspace& workspace);
  ~Runners();

  // Whether any runner has all these labels. Starts no worker.
  [[nodiscard]] bool any_fits(const std::vector<std::string>& needs) const;
  // The names of those that do.
  [[nodiscard]] std::vector<std::string> fitting(const std::vector<std::string>& needs) const;

  // Waits for a free slot on a runner that fits, and starts its worker. Passes over runners that do
  // not answer, and throws RunnerFault when none does. A thread must hold one session at most.
  [[nodiscard]] SessionPtr lease(const LeaseRequest& request);

 private:
  std::unique_ptr<RunnerSite> site_;
};

// Cancels the Slurm jobs that a crashed process left behind. Leasing and probing do this too.
void free_abandoned_jobs(Workspace& workspace);

}  // namespace regraft::flow
