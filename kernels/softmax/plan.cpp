#include "softmax/plan.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "regraft/launch_config.hpp"

namespace regraft::kernels::softmax {
namespace {

// Rows are measured in packets, which is what one thread loads at a time.
constexpr std::int64_t kPacketBytes = 16;
constexpr std::int64_t kPacketsPerThread = 4;
// Up to here a row stays within one warp, which needs no barrier.
constexpr std::int64_t kMaxWarpPackets = 384;
constexpr std::int64_t kShortRowBlockPackets = 512;
// Blocks this small leave room for several on a multiprocessor, so some load while others compute.
constexpr std::int64_t kMaxBlockPackets = 4096;

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

std::int64_t power_of_two_from(std::int64_t n) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

std::int64_t packet_elements(const Problem& problem) {
  return kPacketBytes / static_cast<std::int64_t>(size_of(problem.dtype));
}

std::int64_t row_packets(const Problem& problem) {
  return problem.columns / packet_elements(problem);
}

int inputs_of(const Problem& problem) { return problem.direction == Direction::kForward ? 1 : 2; }

std::size_t shared_bytes_of(const Problem& problem, const Plan& plan) {
  if (!plan.holds_rows) return kScratchBytes;
  const std::int64_t per_thread =
      divide_up(row_packets(problem), std::int64_t{plan.row_threads} * plan.cluster_blocks);
  return kScratchBytes +
         per_thread * inputs_of(problem) * plan.row_threads * plan.block_rows * kPacketBytes;
}

Result<Plan> plan_short_rows(const Problem& problem, const DeviceProperties& device) {
  // The elements before a row's first packet, and those after its last, take a thread each.
  const std::int64_t edge = std::min(packet_elements(problem), problem.columns);
  const std::int64_t wanted = std::max(edge, divide_up(row_packets(problem), kPacketsPerThread));
  const std::int64_t lanes = std::min<std::int64_t>(power_of_two_from(wanted), device.warp_size);
  const std::int64_t packets = lanes * kPacketsPerThread;
  const auto config = reduction_config(device, {.x_hint = problem.rows,
                                                .r_hint = packets,
                                                .x_block = kShortRowBlockPackets / packets,
                                                .r_block = packets});
  if (!config.ok()) return config.status();
  return Plan{.row_threads = static_cast<int>(lanes),
              .block_rows = static_cast<int>(config->warps * device.warp_size / lanes)};
}

Result<Plan> plan_long_rows(const Problem& problem, const DeviceProperties& device,
                            int max_cluster_blocks) {
  const std::int64_t packets = row_packets(problem) * inputs_of(problem);
  const std::int64_t blocks =
      std::min<std::int64_t>({power_of_two_from(divide_up(packets, kMaxBlockPackets)),
                              max_cluster_blocks, kMaxPartialBlocks});
  const std::int64_t block_packets = std::min(divide_up(packets, blocks), 4 * kMaxBlockPackets);
  const auto config = reduction_config(
      device,
      {.r_hint = block_packets, .r_block = power_of_two_from(block_packets), .inner = true});
  if (!config.ok()) return config.status();
  return Plan{.row_threads = config->warps * device.warp_size,
              .cluster_blocks = static_cast<int>(blocks)};
}

}  // namespace

Result<Plan> plan_for(const Problem& problem, const DeviceProperties& device,
                      int max_cluster_blocks) {
  if (const Result<int> warp_size = warp_size_of(device); !warp_size.ok())
    return warp_size.status();
  Result<Plan> plan = row_packets(problem) * inputs_of(problem) <= kMaxWarpPackets
                          ? plan_short_rows(problem, device)
                          : plan_long_rows(problem, device, max_cluster_blocks);
  if (!plan.ok()) return plan;
  plan->holds_rows = shared_bytes_of(problem, *plan) <= device.max_shared_bytes_per_block;
  // HIP counts a grid in threads, with 32 bits.
  const std::int64_t max_blocks = std::min<std::int64_t>(
      device.max_grid[0], std::numeric_limits<std::uint32_t>::max() / plan->row_threads);
  plan->launch_rows = max_blocks / plan->cluster_blocks * plan->block_rows;
  return plan;
}

LaunchShape shape_of(const Problem& problem, const Plan& plan) {
  return {.grid = {divide_up(problem.rows, plan.block_rows) * plan.cluster_blocks},
          .block = {plan.row_threads, plan.block_rows},
          .shared_bytes = shared_bytes_of(problem, plan),
          .cluster_blocks = plan.cluster_blocks};
}

}  // namespace regraft::kernels::softmax
