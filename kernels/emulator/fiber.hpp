// A stack of its own for one emulated thread.
#pragma once

#include <cstddef>
#include <span>

namespace regraft::kernels::emulator {

// Prepares a stack that was left without being unwound for its next use.
void forget_frames(std::span<std::byte> stack);

// Only one fiber runs at a time. A suspended one may be restarted without being unwound, which
// suits device code: it owns nothing.
class Fiber {
 public:
  // `stack` stays the caller's.
  explicit Fiber(std::span<std::byte> stack) : stack_(stack) {}

  // Makes the next resume() call `entry`, which must never return.
  void restart(void (*entry)());
  // Runs this fiber until it calls suspend().
  void resume();
  // Returns from the running fiber to whoever resumed it.
  static void suspend();

 private:
  std::span<std::byte> stack_;
  void* context_ = nullptr;
  void (*entry_)() = nullptr;
};

}  // namespace regraft::kernels::emulator
