#include "emulator/fiber.hpp"

// The bare context switch: boost::context::fiber must unwind a stack before it can be reused.
#include <boost/context/detail/fcontext.hpp>

#if defined(__SANITIZE_ADDRESS__)
#define REGRAFT_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define REGRAFT_ADDRESS_SANITIZER
#endif
#endif

#ifdef REGRAFT_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#endif

namespace regraft::kernels::emulator {
namespace {

namespace context = boost::context::detail;

struct StackBounds {
  const void* bottom = nullptr;
  std::size_t size = 0;
};

context::fcontext_t resumer = nullptr;
StackBounds resumer_stack;

// AddressSanitizer has to be told of every change of stack.
#ifdef REGRAFT_ADDRESS_SANITIZER
void leave_stack(void** saved, StackBounds to) {
  __sanitizer_start_switch_fiber(saved, to.bottom, to.size);
}
void enter_stack(void* saved, StackBounds& from) {
  __sanitizer_finish_switch_fiber(saved, &from.bottom, &from.size);
}
#else
void leave_stack(void** /*saved*/, StackBounds /*to*/) {}
void enter_stack(void* /*saved*/, StackBounds& /*from*/) {}
#endif

}  // namespace

void forget_frames([[maybe_unused]] std::span<std::byte> stack) {
#ifdef REGRAFT_ADDRESS_SANITIZER
  __asan_unpoison_memory_region(stack.data(), stack.size());
#endif
}

void Fiber::restart(void (*entry)()) {
  std::byte* const top = stack_.data() + stack_.size();
  forget_frames(stack_);
  entry_ = entry;
  context_ = context::make_fcontext(top, stack_.size(), [](context::transfer_t from) {
    enter_stack(nullptr, resumer_stack);
    resumer = from.fctx;
    static_cast<Fiber*>(from.data)->entry_();
  });
}

void Fiber::resume() {
  void* saved = nullptr;
  StackBounds own{stack_.data(), stack_.size()};
  leave_stack(&saved, own);
  context_ = context::jump_fcontext(context_, this).fctx;
  enter_stack(saved, own);
}

void Fiber::suspend() {
  void* saved = nullptr;
  leave_stack(&saved, resumer_stack);
  resumer = context::jump_fcontext(resumer, nullptr).fctx;
  enter_stack(saved, resumer_stack);
}

}  // namespace regraft::kernels::emulator
