// The one path by which every kernel is launched and its result checked.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "regraft/status.hpp"
#include "regraft/stream.hpp"
#include "runtime/launch_shape.hpp"

namespace regraft::kernels {

// A kernel and pointers to its arguments, with their types erased.
struct KernelCall {
  void (*kernel)();
  void** arguments;
  void (*run_on_host)(const KernelCall&);  // Set only for the emulator.
};

Status launch_call(const char* operation, const KernelCall& call, LaunchShape shape, Stream stream);

// Launches `kernel` without waiting for it, except in debug mode. A failure names `operation` and
// the shape. It is this launch's own: an error that another call left pending is not picked up, and
// none is left behind. A device that earlier work broke gives kEarlierFault.
template <class... Parameters>
Status launch(const char* operation, void (*kernel)(Parameters...), const LaunchShape& shape,
              Stream stream, const std::type_identity_t<Parameters>&... arguments) {
  void* pointers[] = {const_cast<void*>(static_cast<const void*>(&arguments))..., nullptr};
  KernelCall call{reinterpret_cast<void (*)()>(kernel), pointers, nullptr};
#ifdef REGRAFT_EMULATED
  call.run_on_host = [](const KernelCall& erased) {
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      reinterpret_cast<void (*)(Parameters...)>(erased.kernel)(
          *static_cast<const Parameters*>(erased.arguments[kIndex])...);
    }(std::index_sequence_for<Parameters...>{});
  };
#endif
  return launch_call(operation, call, shape, stream);
}

// The compute capability that the current device's code for `kernel` was compiled for, which is
// what that code may use. It is below the device's own when the driver has compiled older PTX. 0 if
// the build has no code for the device, and on other backends than CUDA.
Result<int> loaded_capability(void (*kernel)());

template <class... Parameters>
Result<int> loaded_capability(void (*kernel)(Parameters...)) {
  return loaded_capability(reinterpret_cast<void (*)()>(kernel));
}

// Whether the device has room for one cluster of `kernel` in this shape.
Result<bool> can_schedule(void (*kernel)(), const LaunchShape& shape);

// The seam for tests: sees each launch of its thread, and may change the shape before the device
// does.
class LaunchObserver {
 public:
  virtual void before_launch(const char* operation, LaunchShape& shape) = 0;

 protected:
  ~LaunchObserver() = default;
};

// Installs `observer`, or none, on this thread and returns the previous one.
LaunchObserver* exchange_launch_observer(LaunchObserver* observer);

}  // namespace regraft::kernels
