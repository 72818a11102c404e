// The site's runners: which of them fit, and leasing one.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/descriptor.hpp"
#include "policy/dealing.hpp"
#include "runner/session.hpp"

namespace regraft::runner {

struct LeaseRequest {
  config::Platform platform;
  std::vector<std::string> needs{};    // Beyond the platform's: those of the suites that will run.
  std::string branch{};                // Work trees are kept for each; may be empty.
  bool trusted = true;                 // An outsider's code shares no folder with trusted code.
  std::vector<std::string> avoid{};    // Runners that failed this work: used only if no other fits.
  std::optional<Cancel> cancel{};      // Ends the wait and the session, in place of the pool's own.
  bool to_build = false;               // A runner with the platform's `build_needs`, and no GPU.
  std::string back_to{};               // The runner to wait for, unless it does not answer.
  std::optional<Duration> patience{};  // After this, another will do as well as `back_to`.
  std::function<policy::Urgency()> urgency{};  // Asked from any thread while it waits.

  [[nodiscard]] std::vector<std::string> labels() const {
    if (to_build) return platform.build_needs;
    std::vector<std::string> all = platform.needs;
    all.insert(all.end(), needs.begin(), needs.end());
    return all;
  }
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
  // Whether it can be both built and tested.
  [[nodiscard]] bool serves(const config::Platform& platform) const {
    if (!platform.builds_apart()) return any_fits(platform.needs);
    return any_fits(platform.build_needs) && (platform.build_only || any_fits(platform.needs));
  }
  // How many sessions the runners with these labels can hold at once.
  [[nodiscard]] virtual int slots(const std::vector<std::string>& needs) const = 0;

  // Waits its turn for a slot on a runner that fits, and starts its worker. Passes over runners
  // that do not answer, and throws RunnerFault when none does. A thread must hold one session at
  // most, and must not wait for another thread's lease while it does.
  // It writes the runners' records, so hold no transaction across it or a session's calls.
  [[nodiscard]] virtual SessionPtr lease(const LeaseRequest& request) = 0;

  // The cached artifact of this build by the toolchain that made `like`, or null. Leases nothing.
  [[nodiscard]] virtual ArtifactPtr find_artifact(const BuildRequest& /*request*/,
                                                  const ArtifactPtr& /*like*/) const {
    return nullptr;
  }
  // Waits until nobody else is making this artifact. Others then wait while the result is open.
  [[nodiscard]] virtual Descriptor take_turn(const BuildRequest& /*request*/, bool /*trusted*/,
                                             const Cancel& /*cancel*/) const {
    return {};
  }
};

}  // namespace regraft::runner
