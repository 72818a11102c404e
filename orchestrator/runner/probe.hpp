// Trying each runner, as `runners` and `doctor` do.
#pragma once

#include <string>
#include <vector>

#include "model/device.hpp"
#include "runner/runner_site.hpp"

namespace regraft::runner {

struct RunnerProbe {
  std::string name;
  std::string launcher{};
  std::vector<std::string> labels{};
  int slots = 1;
  bool sandbox = false;
  std::string host{};  // Empty where no worker answered.
  std::vector<Device> devices{};
  std::string problem{};             // Empty where it can serve.
  std::vector<std::string> notes{};  // Why a vendor's tool found no device.

  [[nodiscard]] bool ok() const { return problem.empty(); }
};

struct ProbeRequest {
  std::vector<std::string> names{};                  // None: all.
  Duration start_timeout = std::chrono::minutes(1);  // For each worker to start.
};

// Starts each worker, all at once, checks its labels, devices and disk, and runs a command there,
// in the sandbox if jobs would be. The outcome goes on the runner's record: one that passes is no
// longer set aside. Needs no repository.
[[nodiscard]] std::vector<RunnerProbe> probe_runners(RunnerSite& site,
                                                     const ProbeRequest& request = {});

}  // namespace regraft::runner
