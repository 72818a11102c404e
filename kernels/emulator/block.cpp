#include "emulator/block.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "emulator/fault_trap.hpp"
#include "emulator/fiber.hpp"
#include "emulator/guarded_pages.hpp"
#include "emulator/thread.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::emulator {
namespace {

constexpr std::size_t kStackBytes = std::size_t{128} << 10;
constexpr std::uint64_t kAbsentLane = ~std::uint64_t{0};

enum class ThreadState { kReady, kAtExchange, kAtBarrier, kReturned };

struct Copy {
  void* to;
  std::array<std::byte, 16> bytes;
};

struct Thread {
  Fiber fiber;
  ThreadState state = ThreadState::kReturned;
  Index index{};
  std::vector<Copy> copies{};
};

struct Warp {
  std::span<Thread> threads;
  bool runnable = false;
  // Lanes write the next exchange's values while others still read the last one's.
  std::array<std::array<std::uint64_t, 64>, 2> values{};
  int writing = 0;
  // The lanes that have come to an instruction of the whole warp. The last one executes it.
  WarpInstruction instruction = nullptr;
  std::array<void*, 64> operands{};
  std::size_t arrived = 0;
};

struct Abort {
  StatusCode code = StatusCode::kOk;
  const char* cause = nullptr;
  const void* address = nullptr;
};

// The emulated device. Stacks and shared memory are kept between launches: mapping them costs far
// more than a small kernel does.
struct Machine {
  std::vector<Thread> threads;
  std::vector<Warp> warps;
  std::span<std::byte> shared_pages;
  const KernelCall* call = nullptr;
  bool greedy = false;
  Warp* warp = nullptr;
  Thread* thread = nullptr;  // Null while the scheduler runs.
  Abort abort;
} machine;

void wait_as(ThreadState state) {
  machine.thread->state = state;
  Fiber::suspend();
}

// A fiber runs the same thread of one block after another.
[[noreturn]] void thread_main() {
  for (;;) {
    machine.call->run_on_host(*machine.call);
    wait_as(ThreadState::kReturned);
  }
}

void on_memory_fault(const void* address) {
  if (machine.thread == nullptr) return;
  machine.abort.address = address;
  abort_launch(StatusCode::kDeviceFault, "access to a guard page or other unmapped memory");
}

bool aborted() { return machine.abort.code != StatusCode::kOk; }

// The i-th of `count` lanes, warps or blocks in the scheduling order.
std::size_t in_order(std::size_t i, std::size_t count) {
  return machine.greedy ? count - 1 - i : i;
}

// Runs each lane to its next wait, then completes the exchange if the warp has met at one.
void step_warp(Warp& warp) {
  bool at_exchange = false;
  bool at_barrier = false;
  machine.warp = &warp;
  for (std::size_t i = 0; i < warp.threads.size(); ++i) {
    const std::size_t lane = in_order(i, warp.threads.size());
    Thread& thread = warp.threads[lane];
    if (thread.state != ThreadState::kReturned) {
      position.thread = thread.index;
      position.lane = static_cast<int>(lane);
      machine.thread = &thread;
      thread.fiber.resume();
      machine.thread = nullptr;
      if (aborted()) return;
    }
    at_exchange |= thread.state == ThreadState::kAtExchange;
    at_barrier |= thread.state == ThreadState::kAtBarrier;
    if (thread.state == ThreadState::kReturned) warp.values[warp.writing][lane] = kAbsentLane;
  }
  if (at_exchange && at_barrier) {
    machine.abort = {StatusCode::kDeviceFault,
                     "deadlock: lanes of one warp wait at both a shuffle and a block barrier"};
  }
  if (warp.arrived != 0) {
    machine.abort = {StatusCode::kDeviceFault, "only part of a warp is at a matrix instruction"};
  }
  warp.runnable = at_exchange;
  warp.writing ^= 1;
}

// Runs until every thread has returned or waits at the block barrier.
void run_to_barrier() {
  for (Warp& warp : machine.warps) warp.runnable = true;
  for (bool more = true; more;) {
    more = false;
    for (std::size_t i = 0; i < machine.warps.size(); ++i) {
      Warp& warp = machine.warps[in_order(i, machine.warps.size())];
      while (warp.runnable) {
        step_warp(warp);
        if (aborted()) return;
        if (!machine.greedy) break;
      }
      more |= warp.runnable;
    }
  }
}

void run_block(std::span<Thread> threads, std::span<std::byte> shared) {
  std::memset(shared.data(), 0xff, shared.size());  // What was never written reads as NaN.
  for (Thread& thread : threads) {
    thread.state = ThreadState::kReady;
    thread.copies.clear();
  }
  const auto waits = [](const Thread& thread) { return thread.state == ThreadState::kAtBarrier; };
  do {
    run_to_barrier();
  } while (!aborted() && std::ranges::any_of(threads, waits));
}

Index to_index(const Extent& extent) {
  return {static_cast<unsigned>(extent.x), static_cast<unsigned>(extent.y),
          static_cast<unsigned>(extent.z)};
}

Index unflatten(std::size_t i, Index size) {
  return {static_cast<unsigned>(i % size.x), static_cast<unsigned>(i / size.x % size.y),
          static_cast<unsigned>(i / size.x / size.y)};
}

std::size_t volume(Index size) { return std::size_t{size.x} * size.y * size.z; }

Status reserve_memory(std::size_t threads) {
  if (machine.shared_pages.empty()) {
    const auto pages = map_guarded_pages(kMaxNvidiaSharedBytes);
    if (!pages.ok()) return pages.status();
    machine.shared_pages = *pages;
  }
  while (machine.threads.size() < threads) {
    const auto stack = map_guarded_pages(kStackBytes);
    if (!stack.ok()) return stack.status();
    // Stacks that all began at a page boundary would compete for the same few cache sets.
    const std::size_t stagger = machine.threads.size() % 64 * 320;
    machine.threads.push_back({Fiber(stack->first(stack->size() - stagger))});
  }
  return {};
}

void form_warps(std::span<Thread> threads, std::size_t lanes) {
  machine.warps.clear();
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i].index = unflatten(i, position.block_size);
    threads[i].fiber.restart(thread_main);
    if (i % lanes != 0) continue;
    Warp& warp = machine.warps.emplace_back();
    warp.threads = threads.subspan(i, std::min(lanes, threads.size() - i));
    for (auto& values : warp.values) values.fill(kAbsentLane);
  }
}

Status abort_status() {
  if (!aborted()) return {};
  std::array<char, 160> where{};
  const auto [thread, block] = std::pair(position.thread, position.block);
  const int length = std::snprintf(where.data(), where.size(),
                                   ", in emulated thread (%u,%u,%u) of block (%u,%u,%u)", thread.x,
                                   thread.y, thread.z, block.x, block.y, block.z);
  if (machine.abort.address != nullptr) {
    std::snprintf(where.data() + length, where.size() - length, " at %p", machine.abort.address);
  }
  return {machine.abort.code, std::string(machine.abort.cause) + where.data()};
}

}  // namespace

Status run_grid(const KernelCall& call, const LaunchShape& shape, EmulatorSettings settings) {
  position.block_size = to_index(shape.block);
  position.grid_size = to_index(shape.grid);
  position.warp_size = settings.lanes;
  REGRAFT_RETURN_IF_FAILED(reserve_memory(volume(position.block_size)));
  const auto threads = std::span(machine.threads).first(volume(position.block_size));
  // It ends at a guard page, as nearly as 16-byte alignment allows.
  const auto shared = machine.shared_pages.last((shape.shared_bytes + 15) / 16 * 16);
  position.shared_memory = shared.data();
  form_warps(threads, settings.lanes);
  machine.call = &call;
  machine.greedy = settings.order == WarpOrder::kGreedy;
  machine.abort = {};

  const FaultTrap trap(on_memory_fault);
  const std::size_t blocks = volume(position.grid_size);
  for (std::size_t i = 0; i < blocks && !aborted(); ++i) {
    position.block = unflatten(in_order(i, blocks), position.grid_size);
    run_block(threads, shared);
  }
  return abort_status();
}

void block_barrier() { wait_as(ThreadState::kAtBarrier); }

const std::uint64_t* exchange_in_warp(std::uint64_t value) {
  auto& values = machine.warp->values[machine.warp->writing];
  values[position.lane] = value;
  wait_as(ThreadState::kAtExchange);
  return values.data();
}

void execute_in_warp(WarpInstruction instruction, void* operands) {
  Warp& warp = *machine.warp;
  if (warp.arrived == 0) warp.instruction = instruction;
  warp.operands[position.lane] = operands;
  if (warp.instruction == instruction && ++warp.arrived == warp.threads.size()) {
    instruction(std::span(warp.operands).first(std::exchange(warp.arrived, 0)));
  }
  wait_as(ThreadState::kAtExchange);
}

void start_copy(void* to, const void* from, int bytes) {
  Copy copy{to, {}};
  if (bytes > 0) std::memcpy(copy.bytes.data(), from, bytes);
  std::memset(to, 0xff, copy.bytes.size());
  machine.thread->copies.push_back(copy);
}

void finish_copies() {
  for (const Copy& copy : machine.thread->copies) {
    std::memcpy(copy.to, copy.bytes.data(), copy.bytes.size());
  }
  machine.thread->copies.clear();
}

void abort_launch(StatusCode code, const char* cause) {
  machine.abort.code = code;
  machine.abort.cause = cause;
  Fiber::suspend();
  std::abort();  // An aborted thread is restarted, never resumed.
}

}  // namespace regraft::kernels::emulator
