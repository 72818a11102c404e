// Tile sizes and warp counts for a device, by the rules of PyTorch Inductor. The backend and the
// warp size are separate inputs, since HIP devices come with 32 lanes as well as 64. The emulator
// follows HIP's rules. All are pure functions of their arguments, so they can describe an absent
// device.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "regraft/device.hpp"
#include "regraft/status.hpp"

namespace regraft::kernels {

// Sizes along x, y and z; 1 along an axis that is not used.
using Sizes3 = std::array<std::int64_t, 3>;

// A hint is the problem's size along an axis: 1 to 2^62, rounded up to a power of two. A requested
// block size is a power of two up to 2^20.
struct PointwiseRequest {
  Sizes3 hints{1, 1, 1};
  Sizes3 block{1, 1, 1};
  std::int64_t min_elements_per_thread = 0;  // Up to 2^20; 0 is no minimum.
};

struct PointwiseConfig {
  Sizes3 block{1, 1, 1};  // The elements of one thread block.
  int warps = 1;

  friend bool operator==(const PointwiseConfig&, const PointwiseConfig&) = default;
};

// x counts the results, and r the elements that are reduced to each.
struct ReductionRequest {
  std::int64_t x_hint = 1;
  std::int64_t r_hint = 1;
  std::int64_t x_block = 1;
  std::int64_t r_block = 1;
  bool inner = false;               // The reduced axis is the contiguous one.
  bool register_intensive = false;  // Halves the most warps that a block may have.
};

struct ReductionConfig {
  std::int64_t x_block = 1;
  std::int64_t r_block = 1;
  int warps = 1;

  friend bool operator==(const ReductionConfig&, const ReductionConfig&) = default;
};

// The accumulator of a matrix product's thread block.
struct GemmTile {
  int m = 0;
  int n = 0;
  int warps = 0;

  friend bool operator==(const GemmTile&, const GemmTile&) = default;
};

// 32 or 64. A GPU that reports no warp size is an error; only off a GPU does it default to 32.
Result<int> warp_size_of(const DeviceProperties& device);

// The threads of a block of `warps` warps: (warp size, warps, 1).
Result<Sizes3> block_dimensions(const DeviceProperties& device, int warps);

Result<PointwiseConfig> pointwise_config(const DeviceProperties& device,
                                         const PointwiseRequest& request);

Result<ReductionConfig> reduction_config(const DeviceProperties& device,
                                         const ReductionRequest& request);

// Autotuning candidates that give a thread one element: for each of the first `axes` axes, a
// quarter of `block` along it. There are none if the warp size is unknown.
Result<std::vector<PointwiseConfig>> one_element_per_thread_configs(const DeviceProperties& device,
                                                                    const Sizes3& hints, int axes,
                                                                    std::int64_t block);

// The tiles whose accumulator takes at most 255 registers a thread, for an exhaustive search. Keeps
// every tile if the warp size is unknown.
[[nodiscard]] std::vector<GemmTile> without_spilling_tiles(const DeviceProperties& device,
                                                           std::vector<GemmTile> tiles);

}  // namespace regraft::kernels
