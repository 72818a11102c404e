// The forward pass. A block takes a tile of queries and walks the keys from the last block to the
// first. With cp.async, values load while scores are computed, and the next keys while the values
// are multiplied.
#pragma once

#include "attention/tiled/finish_rows.hpp"
#include "attention/tiled/mask.hpp"
#include "attention/tiled/passes.hpp"
#include "attention/tiled/product.hpp"
#include "attention/tiled/thread_copy.hpp"
#include "attention/tiled/tile_grid.hpp"
#include "runtime/launch.hpp"

#ifdef REGRAFT_EMULATED
#include "emulator/tally.hpp"
#endif

namespace regraft::kernels::attention::fast::inline REGRAFT_STEP {

template <typename T, typename Shape>
class TiledForward {
  static constexpr int kHeadSize = Shape::kHeadSize;
  static constexpr bool kMasked = Shape::kMasked;
  static constexpr int kKeys = Shape::kKeys;
  static constexpr int kStrips = Shape::kStrips;  // Of 16 queries, in each warp.
  static constexpr int kWarps = Shape::kWarps;
  static constexpr int kQueries = kWarps * kStrips * kWarpRows;
  using QueryTile = SharedTile<kQueries, kHeadSize>;
  using KeyTile = SharedTile<kKeys, kHeadSize>;
  using Strip = typename Shape::template Strip<T, RowsAre::kQueries, kKeys>;

 public:
  static constexpr int kThreads = kWarps * kLanes;
  using Grid = TileGrid<kQueries>;

  struct Memory {
    typename QueryTile::Storage q;
    typename KeyTile::Storage k, v;
    [[no_unique_address]] MaskStorage<Strip, kWarps * kStrips, kMasked> masks;
  };

  REGRAFT_DEVICE TiledForward(const Problem& problem, MaskRoute route, const Tile& tile,
                              Memory& memory)
      : problem_(problem),
        route_(route),
        memory_(memory),
        tile_(tile),
        q_(memory.q),
        k_(memory.k),
        v_(memory.v),
        warp_row_(warp_index() * kStrips * kWarpRows) {}

  REGRAFT_DEVICE void run() {
    const Sequence& sequence = tile_.sequence;
    const int blocks = tiles_in(sequence.keys_seen_by(tile_.first_row + kQueries - 1), kKeys);
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip) out_[strip].clear();
    if (blocks > 0) walk_keys(blocks);
    bool recompute = false;
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip) recompute |= store_strip(strip, blocks * kKeys);
    if (!recompute) return;
#ifdef REGRAFT_EMULATED
    ++emulator::slow_paths_taken;
#endif
#pragma unroll 1
    for (int strip = 0; strip < kStrips; ++strip) {
      recompute_rows<T, kHeadSize, kMasked>(problem_, rows_of(strip));
    }
  }

 private:
  [[nodiscard]] REGRAFT_DEVICE GlobalRows<T> query_rows(const Operand& operand, int columns) const {
    return GlobalRows<T>::of(operand, columns, tile_.sequence.batch, tile_.head,
                             tile_.sequence.queries);
  }

  [[nodiscard]] REGRAFT_DEVICE GlobalRows<T> key_rows(const Operand& operand, int columns) const {
    return GlobalRows<T>::of(operand, columns, tile_.sequence.batch, tile_.head / problem_.group(),
                             tile_.sequence.seen_keys());
  }

  [[nodiscard]] REGRAFT_DEVICE Tile rows_of(int strip) const {
    return {tile_.sequence, tile_.head, tile_.first_row + warp_row_ + strip * kWarpRows};
  }

  REGRAFT_DEVICE void walk_keys(int blocks) {
    const GlobalRows<T> k = key_rows(problem_.k, problem_.head_size);
    const GlobalRows<T> v = key_rows(problem_.v, problem_.value_size);
    const int unmasked = tile_.sequence.keys_seen_by(rows_of(0).first_row);
    start_fill<kThreads>(q_, query_rows(problem_.q, problem_.head_size).from_row(tile_.first_row));
    start_fill<kThreads>(k_, k.from_row((blocks - 1) * kKeys));
#pragma unroll 1
    for (int key = (blocks - 1) * kKeys; key >= 0; key -= kKeys) {
      Accumulator<kKeys> scores[kStrips] = {};
      finish_fills();
      start_fill<kThreads>(v_, v.from_row(key));
      if constexpr (kMasked) start_masks(key);
      add_product<T, kHeadSize, kStrips>(scores, over_columns(q_.from_row(warp_row_)),
                                         over_columns(k_));
      finish_fills();
      if (key > 0) start_fill<kThreads>(k_, k.from_row(key - kKeys));
      if constexpr (kMasked) apply_masks(scores, key);
      if (key + kKeys > unmasked) {
#pragma unroll
        for (int strip = 0; strip < kStrips; ++strip) {
          hide_keys(scores[strip], tile_.sequence, rows_of(strip).first_row, key);
        }
      }
      add_values(scores);
    }
  }

  [[nodiscard]] REGRAFT_DEVICE MaskWindow mask_window(int strip, int key) const {
    return MaskWindow::of(problem_, tile_.sequence, tile_.head, rows_of(strip).first_row, key);
  }

  REGRAFT_DEVICE void start_masks(int key) {
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip) {
      masks_[strip].start(problem_.mask, route_, mask_window(strip, key),
                          memory_.masks[warp_row_ / kWarpRows + strip]);
    }
  }

  REGRAFT_DEVICE void apply_masks(Accumulator<kKeys> (&scores)[kStrips], int key) {
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip) {
      masks_[strip].apply(
          scores[strip], problem_, route_, [&] { return mask_window(strip, key); },
          memory_.masks[warp_row_ / kWarpRows + strip]);
    }
  }

  REGRAFT_DEVICE void add_values(Accumulator<kKeys> (&scores)[kStrips]) {
    Fragments<kKeys> weights[kStrips];
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip) {
      softmax_[strip].absorb(scores[strip], kMasked ? kLog2E : problem_.scale * kLog2E);
      softmax_[strip].correct(out_[strip]);
      weights[strip] = scores[strip].template rounded<T>(kWeightGain<T>);
    }
    add_product<T, kKeys, kStrips>(out_, &weights[0], over_rows(v_));
  }

  // True if the rows must be recomputed.
  REGRAFT_DEVICE bool store_strip(int strip, int multiplied_keys) {
    const Tile rows = rows_of(strip);
    if (rows.first_row >= tile_.sequence.queries.length) return false;
    out_[strip].scale(1 / kWeightGain<T>);
    softmax_[strip].normalize(out_[strip]);
    write_rows(query_rows(problem_.out, problem_.value_size).from_row(rows.first_row), out_[strip],
               q_.from_row(warp_row_ + strip * kWarpRows));
    store_log_sum_exp(problem_, rows, softmax_[strip]);
    return needs_recomputing<T>(problem_, rows, softmax_[strip], out_[strip], multiplied_keys);
  }

  const Problem& problem_;
  const MaskRoute route_;
  Memory& memory_;
  const Tile tile_;
  const QueryTile q_;
  const KeyTile k_;
  const KeyTile v_;
  const int warp_row_;
  Strip masks_[kStrips];
  OnlineSoftmax<kMasked> softmax_[kStrips];
  Accumulator<kHeadSize> out_[kStrips];
};

template <typename Block>
__global__ void __launch_bounds__(Block::kThreads)
    tiled_forward_kernel(const __grid_constant__ Problem problem, MaskRoute route) {
  if constexpr (Step::kCompiled) {
    const Tile tile = Block::Grid::tile(problem, problem.queries, Block::Grid::Longest::kLastTile);
    if (tile.first_row >= tile.sequence.queries.length) return;
    const auto& held = for_main_loop(problem, &Problem::k, &Problem::v);
    Block(held, route, tile, shared_layout<typename Block::Memory>()).run();
  } else {
    trap();
  }
}

template <typename T, typename Shape>
Status launch_tiled_forward(const Call& call, const Problem& problem) {
  using Block = TiledForward<T, Shape>;
  static_assert(sizeof(typename Block::Memory) <= Shape::kSharedBytes);
  return launch_tiles<Block>(call, tiled_forward_kernel<Block>, problem, problem.queries);
}

}  // namespace regraft::kernels::attention::fast::inline REGRAFT_STEP
