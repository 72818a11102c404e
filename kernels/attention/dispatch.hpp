// Chooses between the tuned and the portable kernels for a checked problem, and launches them.
#pragma once

#include <cstddef>

#include "attention/problem.hpp"
#include "regraft/device.hpp"

namespace regraft::kernels::attention {

// The device to choose kernels for: the current one, unless an AssumedDevice says otherwise.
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
