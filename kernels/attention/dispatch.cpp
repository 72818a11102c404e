#include "attention/dispatch.hpp"

#include <algorithm>
#include <utility>

#include "attention/fast_path.hpp"
#include "attention/portable.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention {
namespace {

thread_local const DeviceProperties* assumed_device = nullptr;

// The portable kernels write the zeros that an empty side calls for.
bool has_scores(const Problem& problem) {
  return problem.batch > 0 && problem.queries.max_length > 0 && problem.keys.max_length > 0;
}

}  // namespace

Result<const DeviceProperties*> target_device() {
  return assumed_device != nullptr ? assumed_device : current_device();
}

Status run_forward(const char* operation, const Problem& problem, const DeviceProperties& device,
                   Stream stream) {
  if (has_scores(problem) && fast::accepts_forward(problem, device)) {
    const Result<bool> loadable = fast::is_loadable();
    if (!loadable.ok()) return in_operation(operation, loadable.status());
    if (*loadable) return fast::forward(operation, problem, device, stream);
  }
  return portable::forward(operation, problem, device, stream);
}

std::size_t workspace_needed(const BackwardProblem& problem, const DeviceProperties& device) {
  return std::max(portable::workspace_bytes(problem),
                  has_scores(problem) ? fast::workspace_bytes(problem, device) : 0);
}

Status run_backward(const char* operation, const BackwardProblem& problem,
                    const DeviceProperties& device, Stream stream) {
  if (has_scores(problem) && fast::accepts_backward(problem, device)) {
    const Result<bool> loadable = fast::is_loadable();
    if (!loadable.ok()) return in_operation(operation, loadable.status());
    if (*loadable) return fast::backward(operation, problem, device, stream);
  }
  return portable::backward(operation, problem, device, stream);
}

AssumedDevice::AssumedDevice(DeviceProperties device)
    : device_(std::move(device)), previous_(std::exchange(assumed_device, &device_)) {}

AssumedDevice::~AssumedDevice() { assumed_device = previous_; }

}  // namespace regraft::kernels::attention
