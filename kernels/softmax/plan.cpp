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
constexpr std::int64_t kShortRowBlockPackets = 256;
// Past this, tiles leave a multiprocessor too few threads, and teams are quicker.
constexpr std::int64_t kWidestTiledRowBytes = 400;
// What a block takes of a multiprocessor's shared memory besides its rows.
constexpr std::int64_t kBlockOverheadBytes = 1024 + kScratchBytes;

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

std::int64_t power_of_two_from(std::int64_t n) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

std::int64_t power_of_two_up_to(std::int64_t n) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(n)));
}

std::int64_t packet_elements(const Problem& problem) {
  return kPacketBytes / static_cast<std::int64_t>(size_of(problem.dtype));
}

std::int64_t row_packets(const Problem& problem) {
  return problem.columns / packet_elements(problem);
}

int inputs_of(const Problem& problem) { return problem.direction == Direction::kForward ? 1 : 2; }

std::int64_t row_bytes(const Problem& problem) {
  return problem.columns * static_cast<std::int64_t>(size_of(problem.dtype));
}

int rounds_of(const Problem& problem, const Plan& plan) {
  if (plan.method == Method::kTiled) return plan.block_rows / plan.row_threads;
  const std::int64_t blocks = std::int64_t{plan.cluster_blocks} * plan.spread_blocks;
  return static_cast<int>(divide_up(row_packets(problem), plan.row_threads * blocks));
}

std::size_t shared_bytes_of(const Problem& problem, const Plan& plan) {
  if (plan.method == Method::kStreamed) return kScratchBytes;
  if (plan.method == Method::kTiled)
    return plan.block_rows * row_bytes(problem) * inputs_of(problem);
  const std::int64_t per_thread = std::int64_t{rounds_of(problem, plan)} * inputs_of(problem);
  return kScratchBytes + per_thread * plan.row_threads * plan.block_rows * kPacketBytes;
}

// Four packets a thread is quickest for a small block, or eight where a packet is just two doubles.
// But fewer than eight threads read only part of a cache line at a time, which costs more. Each
// warp adds to the cost of the reductions, so the threads of a large block take more. Tuned on an
// H100 and an H200.
std::int64_t threads_for(const Problem& problem, std::int64_t packets) {
  const std::int64_t each = kPacketsPerThread * (problem.dtype == DType::kFloat64 ? 2 : 1);
  return power_of_two_up_to(std::max({std::min<std::int64_t>((packets + 2) / kPacketsPerThread, 8),
                                      std::min<std::int64_t>(packets / each, 128),
                                      std::min<std::int64_t>(packets / 8, 256),
                                      std::min<std::int64_t>(packets / 10, 512), std::int64_t{1}}));
}

// The fewest blocks that leave room for three on a multiprocessor, to load while others compute.
std::int64_t blocks_for(std::int64_t packets, const DeviceProperties& device, int max_blocks) {
  const auto third = static_cast<std::int64_t>(device.shared_bytes_per_multiprocessor / 3);
  const std::int64_t room =
      std::max<std::int64_t>((third - kBlockOverheadBytes) / kPacketBytes / 1024, 1) * 1024;
  return std::min<std::int64_t>(power_of_two_from(divide_up(packets, room)), max_blocks);
}

// The elements before a row's first packet, and those after its last, take a thread each. Rows of
// whole packets have none, and need only enough threads to read 64 bytes together.
std::int64_t fewest_threads(const Problem& problem) {
  const std::int64_t elements = packet_elements(problem);
  const bool whole = reinterpret_cast<std::uintptr_t>(problem.values.data) % kPacketBytes == 0 &&
                     problem.values.stride % elements == 0 && problem.columns % elements == 0;
  return power_of_two_from(std::min(elements, whole ? 4 : problem.columns));
}

// A row that stays within one warp needs no barrier, and shares its block with others.
Result<Plan> plan_short_rows(const Problem& problem, const DeviceProperties& device,
                             std::int64_t threads) {
  const std::int64_t lanes = std::max(fewest_threads(problem), threads);
  const std::int64_t packets = lanes * kPacketsPerThread;
  const auto config = reduction_config(device, {.x_hint = problem.rows,
                                                .r_hint = packets,
                                                .x_block = kShortRowBlockPackets / packets,
                                                .r_block = packets});
  if (!config.ok()) return config.status();
  return Plan{
      .row_threads = static_cast<int>(lanes),
      .block_rows = static_cast<int>(config->warps * std::int64_t{device.warp_size} / lanes)};
}

Result<Plan> plan_long_rows(const DeviceProperties& device, std::int64_t threads,
                            std::int64_t blocks) {
  const std::int64_t packets = threads * kPacketsPerThread;
  const auto config =
      reduction_config(device, {.r_hint = packets, .r_block = packets, .inner = true});
  if (!config.ok()) return config.status();
  return Plan{.row_threads = config->warps * device.warp_size,
              .cluster_blocks = static_cast<int>(blocks)};
}

// A team has too little to do in a short row to pay for finding its place and for its reductions.
// A tile is copied as one run of memory, and there must be one for each multiprocessor.
bool suits_tiles(const Problem& problem, const DeviceProperties& device) {
  const bool dense = problem.values.stride == problem.columns &&
                     problem.results.stride == problem.columns &&
                     (inputs_of(problem) == 1 || problem.gradients.stride == problem.columns);
  return dense && row_bytes(problem) <= kWidestTiledRowBytes &&
         problem.rows >= std::int64_t{kTileThreads} * device.multiprocessors;
}

// Each thread gets as many bytes as in a team, in several rows if need be.
Plan plan_tiles(const Problem& problem) {
  const std::int64_t bytes = row_bytes(problem) * inputs_of(problem);
  const auto rounds = static_cast<int>(divide_up(kPacketsPerThread * kPacketBytes, bytes));
  return {
      .method = Method::kTiled, .row_threads = kTileThreads, .block_rows = kTileThreads * rounds};
}

// HIP counts a grid in threads, with 32 bits.
Plan within_grid(Plan plan, const DeviceProperties& device) {
  const std::int64_t max_blocks = std::min<std::int64_t>(
      device.max_grid[0], std::numeric_limits<std::uint32_t>::max() / plan.row_threads);
  plan.launch_rows = max_blocks / plan.cluster_blocks * plan.block_rows;
  return plan;
}

}  // namespace

Result<Plan> plan_for(const Problem& problem, const DeviceProperties& device,
                      int max_cluster_blocks) {
  if (const Result<int> warp_size = warp_size_of(device); !warp_size.ok())
    return warp_size.status();
  if (suits_tiles(problem, device)) return within_grid(plan_tiles(problem), device);
  const std::int64_t packets = row_packets(problem) * inputs_of(problem);
  const std::int64_t blocks = blocks_for(packets, device, max_cluster_blocks);
  const std::int64_t threads = threads_for(problem, packets / blocks);
  Result<Plan> plan = threads <= device.warp_size ? plan_short_rows(problem, device, threads)
                                                  : plan_long_rows(device, threads, blocks);
  if (!plan.ok()) return plan;
  if (shared_bytes_of(problem, *plan) > device.max_shared_bytes_per_block) {
    plan->method = Method::kStreamed;
  }
  return within_grid(*plan, device);
}

std::optional<Plan> spread_out(const Problem& problem, const DeviceProperties& device,
                               const Plan& plan) {
  // A kernel that can run one block of kMaxThreads on a multiprocessor can run two of these.
  constexpr int kThreads = kMaxThreads / 2;
  if (device.backend != Backend::kCuda || plan.method != Method::kStreamed) return std::nullopt;
  const std::int64_t blocks =
      std::min({2 * std::int64_t{device.multiprocessors} / problem.rows,
                row_packets(problem) / (kThreads * kPacketsPerThread), std::int64_t{kThreads}});
  if (blocks < 4) return std::nullopt;  // So many rows fill the device as they are.
  return Plan{.method = Method::kStreamed,
              .row_threads = kThreads,
              .spread_blocks = static_cast<int>(blocks),
              .launch_rows = problem.rows};
}

Division division_of(const Problem& problem, const Plan& plan) {
  return {rounds_of(problem, plan), plan.spread_blocks > 1};
}

LaunchShape shape_of(const Problem& problem, const Plan& plan) {
  const bool spread = plan.spread_blocks > 1;
  return {.grid = spread ? Extent{plan.spread_blocks, problem.rows}
                         : Extent{divide_up(problem.rows, plan.block_rows) * plan.cluster_blocks},
          .block = {plan.row_threads, plan.method == Method::kTiled ? 1 : plan.block_rows},
          .shared_bytes = shared_bytes_of(problem, plan),
          .cluster_blocks = plan.cluster_blocks,
          .cooperative = spread};
}

}  // namespace regraft::kernels::softmax
