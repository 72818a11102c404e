// Catches a memory fault of the constructing thread, the way a GPU catches one of a kernel.
#pragma once

#include <signal.h>

#include <array>
#include <cstddef>

#include "emulator/fiber.hpp"

namespace regraft::kernels::emulator {

// While it lives, a segmentation fault on this thread calls `on_fault` with the address. That
// function may leave by switching stacks. If it returns, or if the fault is another thread's, the
// fault goes to the handler that the program had before. Only one trap may exist at a time.
class FaultTrap {
 public:
  explicit FaultTrap(void (*on_fault)(const void* address)) {
    on_fault_ = on_fault;
    // A stack of its own, so that the handler also runs when a fiber overflows.
    forget_frames(stack_);
    const stack_t stack{.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
    has_stack_ = sigaltstack(&stack, &previous_stack_) == 0;
    struct sigaction action{};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaction(SIGSEGV, &action, &previous_action_);
  }

  ~FaultTrap() {
    sigaction(SIGSEGV, &previous_action_, nullptr);
    if (has_stack_) sigaltstack(&previous_stack_, nullptr);
    on_fault_ = nullptr;
  }

  FaultTrap(const FaultTrap&) = delete;
  FaultTrap& operator=(const FaultTrap&) = delete;

 private:
  static void handle(int /*signal*/, siginfo_t* info, void* /*context*/) {
    if (on_fault_ != nullptr) on_fault_(info->si_addr);
    sigaction(SIGSEGV, &previous_action_, nullptr);  // The access repeats, and faults again.
  }

  static inline thread_local void (*on_fault_)(const void*) = nullptr;
  static inline struct sigaction previous_action_{};
  static inline std::array<std::byte, std::size_t{64} << 10> stack_{};
  stack_t previous_stack_{};
  bool has_stack_ = false;
};

}  // namespace regraft::kernels::emulator
