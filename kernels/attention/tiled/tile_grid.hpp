// A grid of one block for each tile, all on the x axis, whose limit no batch reaches.
#pragma once

#include <cstdint>

#include "attention/tiled/fragment.hpp"
#include "attention/tiled/passes.hpp"
#include "attention/tiled/sequence.hpp"
#include "runtime/launch.hpp"

namespace regraft::kernels::attention::fast::inline REGRAFT_STEP {

// Blocks start in order. Within a band of a few heads, which share the cache, the tiles that a
// causal mask leaves longest go first, so that the grid ends on short ones.
template <int TileRows>
struct TileGrid {
  enum class Longest { kFirstTile, kLastTile };

  [[nodiscard]] static std::int64_t blocks(const Problem& problem, const Side& tiled) {
    return std::int64_t{problem.batch} * tiled.heads * tiles_in(tiled.max_length, TileRows);
  }

  // It may lie past the end of a packed sequence.
  static REGRAFT_DEVICE Tile tile(const Problem& problem, const Side& tiled, Longest longest) {
    constexpr unsigned kBand = 8;
    const unsigned tiles = tiles_in(tiled.max_length, TileRows);
    const unsigned band_start = blockIdx.x / (kBand * tiles) * kBand;
    const unsigned in_band = blockIdx.x - band_start * tiles;
    const unsigned width = min(kBand, problem.batch * tiled.heads - band_start);
    const unsigned head = band_start + in_band % width;
    const unsigned rank = in_band / width;
    const unsigned index = longest == Longest::kFirstTile ? rank : tiles - 1 - rank;
    return {Sequence::of(problem, static_cast<int>(head / tiled.heads)),
            static_cast<int>(head % tiled.heads), static_cast<int>(index * TileRows)};
  }
};

// The problem, with the strides that a main loop uses in vector registers: those of the mask and of
// two operands. AMD has too few scalar ones to hold all that derives from them.
template <typename AnyProblem, typename Member, typename Other>
REGRAFT_DEVICE decltype(auto) for_main_loop(const AnyProblem& problem,
                                            [[maybe_unused]] Member first,
                                            [[maybe_unused]] Other second) {
#ifdef __HIP_DEVICE_COMPILE__
  AnyProblem copy = problem;
  const auto move = [](Operand& x) {
    asm("" : "+v"(x.batch_stride), "+v"(x.head_stride), "+v"(x.row_stride));
  };
  move(copy.*first);
  move(copy.*second);
  move(copy.mask.rows);
  asm("" : "+v"(copy.mask.column_stride));
  return copy;
#else
  return problem;
#endif
}

// Launches a kernel whose blocks each run a Block on a tile of `tiled`.
template <typename Block, typename Kernel, typename AnyProblem, typename... Rest>
Status launch_tiles(const Call& call, Kernel kernel, const AnyProblem& problem, const Side& tiled,
                    const Rest&... rest) {
  const LaunchShape shape{.grid = {Block::Grid::blocks(problem, tiled)},
                          .block = {Block::kThreads},
                          .shared_bytes = kLaunchedBytes<typename Block::Memory>,
                          .nvidia_only = Step::kNvidia};
  return launch(call.operation, kernel, shape, call.stream, problem, rest...,
                route_of(problem.mask));
}

}  // namespace regraft::kernels::attention::fast::inline REGRAFT_STEP
