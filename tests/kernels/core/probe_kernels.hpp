// Small kernels, some of them deliberately broken, that probe the launch path and the emulator.
#pragma once

#include <cstdint>

#include "runtime/launch.hpp"

namespace regraft::kernels::testing {

// Each thread stores its number in the grid at that index. Bounded to blocks of 128.
Status number_threads(const LaunchShape& shape, int* out);

// Each of `threads` threads stores the sum of the thread numbers in its warp.
Status sum_over_warps(int threads, int* out);

// out[0] = from[index].
Status read_element(const double* from, std::int64_t index, double* out);

// out[0] = the sum of the 16-byte vector at `from`.
Status read_vector(const float* from, float* out);

// out[0] = element `index` of dynamic shared memory, which nothing has written.
Status read_shared(std::size_t shared_bytes, int index, float* out);

// Thread 0 stores 1 in shared memory, and all 256 threads copy it to `out`.
Status broadcast(bool with_barrier, float* out);

// Odd lanes wait at a shuffle and even ones at the block barrier.
Status wait_divergently();

// The rest is for the emulator only.

// One WMMA on ones, in fp16, by a block of `threads`: out[thread] is 16. Lane 20 may return early,
// or give operands unlike those of lane 4.
enum class OddLane : std::uint8_t { kNone, kReturns, kDiffers };
Status multiply_ones(int threads, OddLane odd, float* out);

// out[0] = from[0], by way of an asynchronous copy that may not have been waited for.
Status copy_through_shared(const float* from, bool waits, float* out);

}  // namespace regraft::kernels::testing
