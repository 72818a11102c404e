// Chooses between the tuned and the portable kernels for a checked problem, and launches them.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "attention/path.hpp"
#include "attention/problem.hpp"
#include "regraft/device.hpp"

namespace regraft::kernels::attention {

// Every path of the current device, which is `device`: its default first, and "portable" last.
[[nodiscard]] std::vector<AttentionPath> paths_of(const DeviceProperties& device);

// The path that REGRAFT_ATTENTION_PATH means by `name`. An error lists those that there are.
Result<AttentionPath> find_path(const DeviceProperties& device, std::string_view name);

// The device to choose kernels for: the current one, unless an AssumedDevice or else
// REGRAFT_ATTENTION_PATH says otherwise.
Result<const DeviceProperties*> target_device();

Status run_forward(const char* operation, const Problem& problem, const DeviceProperties& device,
                   Stream stream);

[[nodiscard]] std::size_t workspace_needed(const BackwardProblem& problem,
                                           const DeviceProperties& device);

Status run_backward(const char* operation, const BackwardProblem& problem,
                    const DeviceProperties& device, Stream stream);

// While one exists, its thread's calls choose kernels as if for `device`. This is how tests and
// benchmarks reach the paths of older chips on a newer one.
class AssumedDevice {
 public:
  explicit AssumedDevice(DeviceProperties device);
  ~AssumedDevice();
  AssumedDevice(const AssumedDevice&) = delete;
  AssumedDevice& operator=(const AssumedDevice&) = delete;

 private:
  DeviceProperties device_;
  const DeviceProperties* previous_;
};

}  // namespace regraft::kernels::attention
