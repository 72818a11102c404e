#include "regraft/launch_config.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "runtime/status_macros.hpp"

namespace regraft::kernels {
namespace {

constexpr std::int64_t kMaxHint = std::int64_t{1} << 62;
constexpr std::int64_t kMaxRequestedBlock = std::int64_t{1} << 20;
constexpr Sizes3 kGridLimits{2147483647, 65535, 65535};
constexpr std::int64_t kElementsPerWarp = 256;
constexpr std::int64_t kRegistersPerThread = 255;

// All that the rules need to know of a device.
struct Target {
  bool hip;
  int warp_size;

  [[nodiscard]] Sizes3 max_block() const { return {hip ? 8192 : 4096, 1024, 1024}; }
};

struct WarpLimits {
  std::int64_t min = 2;
  std::int64_t max = 8;
  bool register_intensive = false;
};

Result<Target> target_of(const DeviceProperties& device) {
  const Result<int> warp_size = warp_size_of(device);
  if (!warp_size.ok()) return warp_size.status();
  return Target{device.backend != Backend::kCuda, *warp_size};
}

std::int64_t next_power_of_two(std::int64_t n) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

std::int64_t quotient_rounded_up(std::int64_t n, std::int64_t divisor) {
  return (n + divisor - 1) / divisor;
}

// The product, or kMaxHint if that is less.
std::int64_t elements_of(const Sizes3& sizes) {
  std::int64_t product = 1;
  for (const std::int64_t size : sizes) {
    product = size > kMaxHint / product ? kMaxHint : product * size;
  }
  return product;
}

Status bad_request(const char* name, std::int64_t value, const char* rule) {
  return {StatusCode::kInvalidArgument,
          std::string(name) + " is " + std::to_string(value) + ", but must be " + rule};
}

Status check_hint(const char* name, std::int64_t hint) {
  return hint >= 1 && hint <= kMaxHint ? Status() : bad_request(name, hint, "from 1 to 2^62");
}

Status check_block(const char* name, std::int64_t block) {
  if (block >= 1 && block <= kMaxRequestedBlock && block == next_power_of_two(block)) return {};
  return bad_request(name, block, "a power of two up to 2^20");
}

Status check_request(const PointwiseRequest& request) {
  constexpr std::array kHints{"the x hint", "the y hint", "the z hint"};
  constexpr std::array kBlocks{"the x block", "the y block", "the z block"};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    REGRAFT_RETURN_IF_FAILED(check_hint(kHints[axis], request.hints[axis]));
    REGRAFT_RETURN_IF_FAILED(check_block(kBlocks[axis], request.block[axis]));
  }
  const std::int64_t minimum = request.min_elements_per_thread;
  if (minimum >= 0 && minimum <= kMaxRequestedBlock) return {};
  return bad_request("the minimum of elements per thread", minimum, "from 0 to 2^20");
}

Status check_request(const ReductionRequest& request) {
  REGRAFT_RETURN_IF_FAILED(check_hint("the x hint", request.x_hint));
  REGRAFT_RETURN_IF_FAILED(check_hint("the r hint", request.r_hint));
  REGRAFT_RETURN_IF_FAILED(check_block("the x block", request.x_block));
  return check_block("the r block", request.r_block);
}

// Wide warps halve the limits, so that a block's bounds in threads are the same on every device.
int choose_warps(const Target& target, std::int64_t wanted, WarpLimits limits) {
  if (target.warp_size == 64) {
    limits.min = (limits.min + 1) / 2;
    limits.max = (limits.max + 1) / 2;
  }
  if (limits.register_intensive) limits.max /= 2;
  return static_cast<int>(next_power_of_two(std::min(std::max(wanted, limits.min), limits.max)));
}

// Doubles the x block until the grid fits. CUDA limits a grid's blocks, and HIP its threads.
std::int64_t fit_to_grid(const Target& target, std::int64_t hint, std::int64_t block, int warps) {
  const std::int64_t max_blocks = kGridLimits[0] / (target.hip ? warps * target.warp_size : 1);
  const std::int64_t largest = std::min(hint, target.max_block()[0]);
  while (quotient_rounded_up(hint, block) > max_blocks && block < largest) block *= 2;
  return block;
}

// Clamps the block to the problem, then grows it back to the size asked for, and to fit the grid.
Sizes3 pointwise_block(const Target& target, const Sizes3& hints, const Sizes3& requested) {
  std::int64_t wanted = elements_of(requested);
  if (elements_of(hints) < wanted) wanted /= 8;
  Sizes3 block{};
  for (std::size_t axis = 0; axis < 3; ++axis) block[axis] = std::min(requested[axis], hints[axis]);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    while (block[axis] < std::min(hints[axis], target.max_block()[axis]) &&
           (block[axis] * kGridLimits[axis] < hints[axis] || elements_of(block) < wanted)) {
      block[axis] *= 2;
    }
  }
  return block;
}

PointwiseConfig plan_pointwise(const Target& target, const PointwiseRequest& request,
                               std::int64_t elements_per_warp) {
  Sizes3 hints{};
  std::ranges::transform(request.hints, hints.begin(), next_power_of_two);
  Sizes3 block = pointwise_block(target, hints, request.block);
  const std::int64_t tile = elements_of(block);
  int warps = choose_warps(target, tile / elements_per_warp, {.min = 1});
  if (!target.hip && tile >= 128) warps = std::max(warps, 4);
  const std::int64_t least = request.min_elements_per_thread * target.warp_size * warps;
  block[0] *= quotient_rounded_up(std::max(tile, least), tile);
  block[0] = std::min(fit_to_grid(target, hints[0], block[0], warps), hints[0]);
  return {block, warps};
}

ReductionConfig plan_reduction(const Target& target, const ReductionRequest& request) {
  const std::int64_t x_hint = next_power_of_two(request.x_hint);
  std::int64_t x = std::min(request.x_block, x_hint);
  std::int64_t r = std::min(request.r_block, next_power_of_two(request.r_hint));
  const std::int64_t tile = x * r;
  const int warps = choose_warps(
      target, (request.inner ? request.r_block : tile) / 128,
      {.max = request.r_block > 8192 ? 32 : 16, .register_intensive = request.register_intensive});
  x = fit_to_grid(target, x_hint, x, warps);
  while (x * r > tile && r > 1) r /= 2;
  return {x, r, warps};
}

}  // namespace

Result<int> warp_size_of(const DeviceProperties& device) {
  const int lanes = device.warp_size;
  if (lanes == 32 || (lanes == 64 && device.backend != Backend::kCuda)) return lanes;
  if (lanes == 0 && device.backend == Backend::kEmulated) return 32;
  const std::string subject = std::string("the warp size of this ") + name_of(device.backend);
  if (lanes == 0) return Status(StatusCode::kUnsupported, subject + " device is unknown");
  return Status(StatusCode::kUnsupported,
                subject + " device is " + std::to_string(lanes) + ", but must be " +
                    (device.backend == Backend::kCuda ? "32" : "32 or 64"));
}

Result<Sizes3> block_dimensions(const DeviceProperties& device, int warps) {
  const Result<int> lanes = warp_size_of(device);
  if (!lanes.ok()) return lanes.status();
  const int limit = device.max_threads_per_block;
  if (warps >= 1 && (limit == 0 || warps <= limit / *lanes)) return Sizes3{*lanes, warps, 1};
  return Status(StatusCode::kInvalidArgument,
                "a block cannot have " + std::to_string(warps) + " warps of " +
                    std::to_string(*lanes) + " lanes" +
                    (warps < 1 ? "" : "; the device allows " + std::to_string(limit) + " threads"));
}

Result<PointwiseConfig> pointwise_config(const DeviceProperties& device,
                                         const PointwiseRequest& request) {
  const Result<Target> target = target_of(device);
  if (!target.ok()) return target.status();
  REGRAFT_RETURN_IF_FAILED(check_request(request));
  return plan_pointwise(*target, request, kElementsPerWarp);
}

Result<ReductionConfig> reduction_config(const DeviceProperties& device,
                                         const ReductionRequest& request) {
  const Result<Target> target = target_of(device);
  if (!target.ok()) return target.status();
  REGRAFT_RETURN_IF_FAILED(check_request(request));
  return plan_reduction(*target, request);
}

Result<std::vector<PointwiseConfig>> one_element_per_thread_configs(const DeviceProperties& device,
                                                                    const Sizes3& hints, int axes,
                                                                    std::int64_t block) {
  if (axes < 1 || axes > 3) return bad_request("the number of axes", axes, "1, 2 or 3");
  REGRAFT_RETURN_IF_FAILED(check_request({.hints = hints, .block = {block, 1, 1}}));
  std::vector<PointwiseConfig> configs;
  if (device.warp_size == 0) return configs;
  const Result<Target> target = target_of(device);
  if (!target.ok()) return target.status();
  for (int axis = 0; axis < axes; ++axis) {
    PointwiseRequest request{.hints = hints};
    request.block[axis] = std::max<std::int64_t>(block / 4, 1);
    configs.push_back(plan_pointwise(*target, request, target->warp_size));
  }
  return configs;
}

std::vector<GemmTile> without_spilling_tiles(const DeviceProperties& device,
                                             std::vector<GemmTile> tiles) {
  const Result<Target> target = target_of(device);
  if (device.warp_size == 0 || !target.ok()) return tiles;
  std::erase_if(tiles, [&](const GemmTile& tile) {
    return std::int64_t{tile.m} * tile.n > kRegistersPerThread * tile.warps * target->warp_size;
  });
  return tiles;
}

}  // namespace regraft::kernels
