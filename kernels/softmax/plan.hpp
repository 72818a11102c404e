// Decides how the rows of a softmax are spread over a device. A pure function of its arguments.
//
// A team of threads takes one row: part of a warp, a block, or a cluster of blocks. The team holds
// its row in shared memory between passes, so that the row is read once. A row too wide for that is
// streamed from global memory twice, and if such rows are few, each is spread over a part of the
// whole grid. At the other end, a block holds a tile of many short rows, and a thread takes a row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "regraft/device.hpp"
#include "runtime/launch_shape.hpp"
#include "softmax/problem.hpp"

namespace regraft::kernels::softmax {

inline constexpr int kMaxThreads = 1024;
// Shared memory begins with room for the partial results of reductions, in whole cache lines.
inline constexpr int kScratchBytes = 896;
// Whole warps of either size. A tile has a multiple of as many rows, and so whole packets.
inline constexpr int kTileThreads = 64;

enum class Method : std::uint8_t { kTiled, kHeld, kStreamed };

struct Plan {
  Method method = Method::kHeld;
  // In one block: a power of two up to a warp, or whole warps. If tiled, all the block's threads.
  int row_threads = 1;
  int block_rows = 1;      // More than 1 only when a row takes at most a warp.
  int cluster_blocks = 1;  // A power of two. More than 1 only when a row takes several warps.
  int spread_blocks = 1;   // For each streamed row, in place of a cluster. At most row_threads.
  std::int64_t launch_rows = 1;  // The most rows that fit one grid.
};

// What a kernel cannot tell of its plan from the shape of its launch.
struct Division {
  int rounds;  // The most packets, of 16 bytes, that a thread takes from a row. If tiled, rows.
  bool spread;
};

// `max_cluster_blocks` is what both the device and the loaded kernels allow.
Result<Plan> plan_for(const Problem& problem, const DeviceProperties& device,
                      int max_cluster_blocks);

// A quicker plan than `plan`, where that leaves much of the device idle. It needs a cooperative
// launch, which a device that is shared out may refuse.
[[nodiscard]] std::optional<Plan> spread_out(const Problem& problem, const DeviceProperties& device,
                                             const Plan& plan);

[[nodiscard]] Division division_of(const Problem& problem, const Plan& plan);

// The launch for all of `problem`, which must have at most plan.launch_rows rows.
[[nodiscard]] LaunchShape shape_of(const Problem& problem, const Plan& plan);

}  // namespace regraft::kernels::softmax
