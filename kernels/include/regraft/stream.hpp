// Where work is queued, and how to wait for it. Safe to use from any thread.
#pragma once

#include "regraft/status.hpp"

namespace regraft::kernels {

// A cudaStream_t or hipStream_t, which stays the caller's; null is the default stream. The emulator
// finishes all work before a call returns and ignores the handle.
struct Stream {
  void* handle = nullptr;
};

// Waits for the stream's work, and reports a kernel that faulted meanwhile.
Status synchronize(Stream stream = {});

// In debug mode every launch waits for its kernel, so a fault is returned by the call that caused
// it. The mode starts on when REGRAFT_KERNELS_DEBUG is set to anything but "" or "0".
void set_debug_mode(bool enabled);
[[nodiscard]] bool debug_mode();

}  // namespace regraft::kernels
