// What a kernel running on the emulator can see and do. Kernels use it through portability/.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "regraft/status.hpp"

namespace regraft::kernels::emulator {

struct Index {
  unsigned x = 0;
  unsigned y = 0;
  unsigned z = 0;
};

// The position of the thread that is running now.
struct Position {
  Index thread;
  Index block;
  Index block_size;
  Index grid_size;
  int lane = 0;
  int warp_size = 0;
  std::byte* shared_memory = nullptr;
};

inline Position position;

// Waits for every thread of the block that has not yet returned.
void block_barrier();

// Waits for the warp, then gives each lane's `value`. A lane that has returned, or that the block
// does not have, gives all ones, which is a NaN. Valid until this thread next waits.
const std::uint64_t* exchange_in_warp(std::uint64_t value);

// Waits for the warp, and has `instruction` run once, on every lane's `operands`. It is a fault if
// a lane has returned, or waits for anything else.
using WarpInstruction = void (*)(std::span<void* const> operands);
void execute_in_warp(WarpInstruction instruction, void* operands);

// Reads `bytes` at once, and fills the 16 bytes at `to` with NaNs. They get what was read, and then
// zeros, when this thread calls finish_copies().
void start_copy(void* to, const void* from, int bytes);
void finish_copies();

// Ends the launch, which then returns `code`. `cause` must outlive it.
[[noreturn]] void abort_launch(StatusCode code, const char* cause);

}  // namespace regraft::kernels::emulator
