// The site's runners: which of them fit, and leasing one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "runner/session.hpp"

namespace regraft::runner {

struct LeaseRequest {
  config::Platform platform;
  std::vector<std::string> needs{};  // Beyond the platform's: those of the suites that will run.
  std::string branch{};              // Work trees are kept for each; may be empty.
  bool trusted = true;               // An outsider's code shares no folder with trusted code.
  std::vector<std::string> avoid{};  // Runners that failed this work: used only if no other fits.
  std::optional<Cancel> cancel{};    // Ends the wait and the session, in place of the pool's own.
};

// Thread-safe. It must outlive its sessions.
class Pool {
 public:
  virtual ~Pool() = default;

  // The names of the runners that have all these labels. Starts no worker.
  [[nodiscard]] virtual std::vector<std::string> fitting(
      const std::vector<std::string>& needs) const = 0;
  [[nodiscard]] bool any_fits(const std::vector<std::string>& needs) const {
    return !fitting(needs).empty();
  }

  // Waits for a free slot on a runner that fits, and starts its worker. Passes over runners that do
  // not answer, and throws RunnerFault when none does. A thread must hold one session at most.
  // It writes the runners' records, so hold no transaction across it or a session's calls.
  [[nodiscard]] virtual SessionPtr lease(const LeaseRequest& request) = 0;
};

}  // namespace regraft::runner
