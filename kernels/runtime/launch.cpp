#include "runtime/launch.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>

#include "runtime/backend.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels {
namespace {

thread_local LaunchObserver* launch_observer = nullptr;

std::atomic<bool>& debug_flag() {
  static std::atomic<bool> flag = [] {
    const char* value = std::getenv("REGRAFT_KERNELS_DEBUG");
    return value != nullptr && *value != '\0' && std::string_view(value) != "0";
  }();
  return flag;
}

std::string describe(const Extent& extent) {
  return std::string("(") + std::to_string(extent.x) + "," + std::to_string(extent.y) + "," +
         std::to_string(extent.z) + ")";
}

std::string describe(const LaunchShape& shape) {
  std::string text = "grid " + describe(shape.grid) + ", block " + describe(shape.block);
  if (shape.shared_bytes != 0) text += ", " + std::to_string(shape.shared_bytes) + " shared bytes";
  if (shape.cluster_blocks != 1) text += ", clusters of " + std::to_string(shape.cluster_blocks);
  if (shape.cooperative) text += ", cooperative";
  return text;
}

bool fits_a_launch(const Extent& extent) {
  return std::min({extent.x, extent.y, extent.z}) >= 1 &&
         std::max({extent.x, extent.y, extent.z}) <= std::numeric_limits<std::int32_t>::max();
}

// Waits before the launch as well as after it, to tell this kernel's fault from an earlier one.
Status launch_and_wait(const KernelCall& call, const LaunchShape& shape, Stream stream) {
  const Result<bool> capturing = backend::is_capturing(stream);
  if (!capturing.ok()) return capturing.status();
  if (*capturing) return backend::launch(call, shape, stream);
  if (Status earlier = backend::synchronize(stream); !earlier.ok()) {
    if (earlier.code() != StatusCode::kDeviceFault) return earlier;
    return {StatusCode::kEarlierFault, "earlier work broke the device: " + earlier.message()};
  }
  REGRAFT_RETURN_IF_FAILED(backend::launch(call, shape, stream));
  return backend::synchronize(stream);
}

Status submit(const KernelCall& call, const LaunchShape& shape, Stream stream) {
  if (!fits_a_launch(shape.grid) || !fits_a_launch(shape.block)) {
    return {StatusCode::kLaunchFailed, "every extent must be between 1 and 2147483647"};
  }
  return debug_mode() ? launch_and_wait(call, shape, stream) : backend::launch(call, shape, stream);
}

}  // namespace

Status launch_call(const char* operation, const KernelCall& call, LaunchShape shape,
                   Stream stream) {
  if (launch_observer != nullptr) launch_observer->before_launch(operation, shape);
  const Status status = submit(call, shape, stream);
  if (status.ok()) return {};
  return in_operation(operation, {status.code(), status.message() + " [" + describe(shape) + "]"});
}

Result<int> loaded_capability(void (*kernel)()) { return backend::loaded_capability(kernel); }

Result<bool> can_schedule(void (*kernel)(), const LaunchShape& shape) {
  return backend::can_schedule(kernel, shape);
}

LaunchObserver* exchange_launch_observer(LaunchObserver* observer) {
  return std::exchange(launch_observer, observer);
}

Status synchronize(Stream stream) {
  return in_operation("synchronize", backend::synchronize(stream));
}

void set_debug_mode(bool enabled) { debug_flag().store(enabled, std::memory_order_relaxed); }

bool debug_mode() { return debug_flag().load(std::memory_order_relaxed); }

}  // namespace regraft::kernels
