// Decides how the rows of a softmax are spread over a device. A pure function of its arguments.
//
// A team of threads takes one row: part of a warp, a block, or a cluster of blocks. The team holds
// its row in shared memory between passes, so that the row is read once. A row too wide for that is
// streamed from global memory twice.
#pragma once

#include <cstddef>
#include <cstdint>

#include "regraft/device.hpp"
#include "runtime/launch_shape.hpp"
#include "softmax/problem.hpp"

namespace regraft::kernels::softmax {

inline constexpr int kMaxThreads = 1024;
// Shared memory begins with room for the partial results of reductions, in whole cache lines.
inline constexpr int kScratchBytes = 896;

struct Plan {
  int row_threads = 1;     // In one block: a power of two up to a warp, or whole warps.
  int block_rows = 1;      // More than 1 only when a row takes at most a warp.
  int cluster_blocks = 1;  // A power of two. More than 1 only when a row takes several warps.
  bool holds_rows = true;
  std::int64_t launch_rows = 1;  // The most rows that fit one grid.
};

// `max_cluster_blocks` is what both the device and the compiled kernels allow.
Result<Plan> plan_for(const Problem& problem, const DeviceProperties& device,
                      int max_cluster_blocks);

// The most packets, of 16 bytes, that one thread takes from a row.
[[nodiscard]] int rounds_of(const Problem& problem, const Plan& plan);

// The launch for all of `problem`, which must have at most plan.launch_rows rows.
[[nodiscard]] LaunchShape shape_of(const Problem& problem, const Plan& plan);

}  // namespace regraft::kernels::softmax
