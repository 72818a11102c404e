// The backward pass. A block takes a tile of keys. Each warp owns some of them, and sums their dk
// and dv in registers over every query of every head in the group. On NVIDIA the warps also
// exchange their score gradients through shared memory and divide up the tile's share of dq.
#pragma once

#include <type_traits>

#include "attention/tiled/mask.hpp"
#include "attention/tiled/passes.hpp"
#include "attention/tiled/product.hpp"
#include "attention/tiled/score_gradient.hpp"
#include "attention/tiled/thread_copy.hpp"
#include "attention/tiled/tile_grid.hpp"
#include "runtime/launch.hpp"

namespace regraft::kernels::attention::fast::inline REGRAFT_STEP {

template <typename T, typename Shape>
class TiledBackward {
  static constexpr int kHeadSize = Shape::kHeadSize;
  static constexpr bool kMasked = Shape::kMasked;
  static constexpr int kQueries = Shape::kQueries;
  static constexpr int kWarps = Shape::kWarps;
  static constexpr int kKeyStrips = Shape::kKeyStrips;  // Of 16 keys, in each warp.
  // The columns of dk and dv that a warp has room for. If they are not all, several warps own the
  // same keys, and each computes the scores for itself.
  static constexpr int kOwnColumns = Shape::kOwnColumns;
  static constexpr int kKeyWarps = kWarps * kOwnColumns / kHeadSize;
  static constexpr int kKeys = kKeyWarps * kKeyStrips * kWarpRows;
  // A warp takes a block of queries in parts, as large as its registers allow.
  static constexpr int kPart = Shape::kPart;
  static constexpr int kParts = kQueries / kPart;
  static constexpr bool kAddsToDq = Step::kAddsAtomically;
  // Each warp computes kStrips slabs by kColumns columns of dq.
  static constexpr int kStrips = 2;
  static constexpr int kWarpsDown = kQueries / (kStrips * kSlabRows);
  static constexpr int kColumns = kHeadSize * kWarpsDown / kWarps;
  using KeyTile = SharedTile<kKeys, kHeadSize>;
  using QueryTile = SharedTile<kQueries, kHeadSize>;
  using GradientTile = SharedTile<kKeys, kQueries>;
  using Strip = typename Shape::template Strip<T, RowsAre::kKeys, kPart>;

 public:
  static constexpr int kThreads = kWarps * kLanes;
  using Grid = TileGrid<kKeys>;

  struct Memory {
    typename KeyTile::Storage k, v;
    typename QueryTile::Storage q, dout;
    std::conditional_t<kAddsToDq, typename GradientTile::Storage, Packet> dscores;
    BlockStatistics<kPart> statistics[kParts];
    [[no_unique_address]] MaskStorage<Strip, kWarps * kKeyStrips * kParts, kMasked> masks;
  };

  REGRAFT_DEVICE TiledBackward(const BackwardProblem& problem, const GradientScratch& scratch,
                               MaskRoute route, const Tile& tile, Memory& memory)
      : problem_(problem),
        scratch_(scratch),
        route_(route),
        tile_(tile),
        memory_(memory),
        first_slab_(GradientScratch::first_slab(problem, tile.sequence.batch)),
        warp_(warp_index()) {}

  REGRAFT_DEVICE void run() {
#pragma unroll
    for (int strip = 0; strip < kKeyStrips; ++strip) {
      visibility_[strip] = {tile_.sequence, tile_.first_row + key_row(strip)};
      dk_[strip].clear();
      dv_[strip].clear();
    }
    const QueryBlocks<kQueries> blocks(tile_);
    if (blocks.begin < blocks.end) walk_queries(blocks);
    __syncthreads();  // The keys' memory is free.
#pragma unroll
    for (int strip = 0; strip < kKeyStrips; ++strip) {
      dk_[strip].scale(problem_.scale / kGradientGain<T>);
      dv_[strip].scale(1 / kWeightGain<T>);
      store_strip(key_rows(problem_.dk, problem_.head_size, tile_.sequence.keys), dk_[strip],
                  key_row(strip));
      store_strip(key_rows(problem_.dv, problem_.value_size, tile_.sequence.keys), dv_[strip],
                  key_row(strip));
    }
  }

 private:
  struct Position {
    int head, query;
  };

  [[nodiscard]] REGRAFT_DEVICE GlobalRows<T> key_rows(const Operand& operand, int columns,
                                                      Span span) const {
    return GlobalRows<T>::of(operand, columns, tile_.sequence.batch, tile_.head, span)
        .from_row(tile_.first_row);
  }

  [[nodiscard]] REGRAFT_DEVICE GlobalRows<T> query_rows(const Operand& operand, int columns,
                                                        Position at) const {
    return GlobalRows<T>::of(operand, columns, tile_.sequence.batch, at.head,
                             tile_.sequence.queries)
        .from_row(at.query);
  }

  [[nodiscard]] REGRAFT_DEVICE int key_row(int strip) const {
    return (warp_ % kKeyWarps * kKeyStrips + strip) * kWarpRows;
  }

  [[nodiscard]] REGRAFT_DEVICE int own_column() const {
    return kKeyWarps == kWarps ? 0 : warp_ / kKeyWarps * kOwnColumns;
  }

  REGRAFT_DEVICE void store_strip(GlobalRows<T> target, const Accumulator<kOwnColumns>& gradient,
                                  int row) {
    report_non_finite(gradient, problem_, scratch_);
    write_rows(target.from_row(row).from_column(own_column()), gradient,
               KeyTile(memory_.k).from_row(row).from_panel(own_column() / kPanelColumns));
  }

  // The next block of queries loads while dq is computed.
  REGRAFT_DEVICE void walk_queries(QueryBlocks<kQueries> blocks) {
    const int head_end = (tile_.head + 1) * problem_.group();
    Position at{tile_.head * problem_.group(), blocks.begin};
    start_fill<kThreads>(KeyTile(memory_.k),
                         key_rows(problem_.k, problem_.head_size, tile_.sequence.seen_keys()));
    start_fill<kThreads>(KeyTile(memory_.v),
                         key_rows(problem_.v, problem_.value_size, tile_.sequence.seen_keys()));
    RowStatistics statistics = start_queries(at);
#pragma unroll 1
    while (at.head < head_end) {
      Position next{at.head, at.query + kQueries};
      if (next.query >= blocks.end) next = {at.head + 1, blocks.begin};
      if (threadIdx.x < kQueries) {
        memory_.statistics[threadIdx.x / kPart].set(threadIdx.x % kPart, statistics);
      }
      finish_fills();
#pragma unroll
      for (int part = 0; part < kParts; ++part) add_to_key_gradients(at, part);
      __syncthreads();
      if (next.head < head_end) statistics = start_queries(next);
      if constexpr (kAddsToDq) {
        if (!problem_.deterministic) add_to_query_gradient(at);
      }
      at = next;
    }
  }

  // Returns the statistics of this thread's row, for it to store when they are due.
  REGRAFT_DEVICE RowStatistics start_queries(Position at) {
    start_fill<kThreads>(QueryTile(memory_.q), query_rows(problem_.q, problem_.head_size, at));
    start_fill<kThreads>(QueryTile(memory_.dout),
                         query_rows(problem_.dout, problem_.value_size, at));
    if constexpr (kMasked) start_masks(at);
    return BlockStatistics<kPart>::fetch(scratch_.statistics_of(at.head, first_slab_),
                                         at.query + threadIdx.x % kQueries,
                                         tile_.sequence.queries.length);
  }

  [[nodiscard]] REGRAFT_DEVICE MaskWindow mask_window(Position at, int strip, int part) const {
    return MaskWindow::of(problem_, tile_.sequence, at.head, at.query + part * kPart,
                          tile_.first_row + key_row(strip));
  }

  [[nodiscard]] REGRAFT_DEVICE decltype(auto) mask_storage(int strip, int part) const {
    return memory_.masks[(warp_ * kKeyStrips + strip) * kParts + part];
  }

  REGRAFT_DEVICE void start_masks(Position at) {
#pragma unroll
    for (int strip = 0; strip < kKeyStrips; ++strip) {
#pragma unroll
      for (int part = 0; part < kParts; ++part) {
        masks_[strip][part].start(problem_.mask, route_, mask_window(at, strip, part),
                                  mask_storage(strip, part));
      }
    }
  }

  REGRAFT_DEVICE void add_to_key_gradients(Position at, int part) {
    const KeyTile k = KeyTile(memory_.k).from_row(key_row(0));
    const KeyTile v = KeyTile(memory_.v).from_row(key_row(0));
    const QueryTile q = QueryTile(memory_.q).from_row(part * kPart);
    const QueryTile dout = QueryTile(memory_.dout).from_row(part * kPart);
    const BlockStatistics<kPart>& statistics = memory_.statistics[part];

    Accumulator<kPart> scores[kKeyStrips] = {};
    add_product<T, kHeadSize, kKeyStrips>(scores, over_columns(k), over_columns(q));
#pragma unroll
    for (int strip = 0; strip < kKeyStrips; ++strip) {
      if constexpr (kMasked) {
        masks_[strip][part].apply(
            scores[strip], problem_, route_, [&] { return mask_window(at, strip, part); },
            mask_storage(strip, part));
      }
      visibility_[strip].hide(scores[strip], at.query + part * kPart);
    }
    Accumulator<kPart> gradient[kKeyStrips] = {};
    add_product<T, kHeadSize, kKeyStrips>(gradient, over_columns(v), over_columns(dout));

    Fragments<kPart> weights[kKeyStrips];
    Fragments<kPart> dscores[kKeyStrips];
#pragma unroll
    for (int strip = 0; strip < kKeyStrips; ++strip) {
      restore_weights(scores[strip], statistics, kMasked ? kLog2E : problem_.scale * kLog2E);
      differentiate_softmax(gradient[strip], scores[strip], statistics);
      weights[strip] = scores[strip].template rounded<T>(kWeightGain<T>);
      dscores[strip] = gradient[strip].template rounded<T>(kGradientGain<T>);
      if constexpr (kAddsToDq) {
        if (own_column() != 0) continue;
        store_rows(GradientTile(memory_.dscores).from_row(key_row(strip)), dscores[strip],
                   part * kPart);
      }
    }
    const int panel = own_column() / kPanelColumns;
    add_product<T, kPart, kKeyStrips>(dv_, &weights[0], over_rows(dout.from_panel(panel)));
    add_product<T, kPart, kKeyStrips>(dk_, &dscores[0], over_rows(q.from_panel(panel)));
  }

  REGRAFT_DEVICE void add_to_query_gradient(Position at) {
    const int row = warp_ % kWarpsDown * kStrips * kSlabRows;
    const int column = warp_ / kWarpsDown * kColumns;
    Accumulator<kColumns> dq[kStrips] = {};
    add_product<T, kKeys, kStrips>(dq, over_rows(GradientTile(memory_.dscores), row),
                                   over_rows(KeyTile(memory_.k), column));
    float* const sums = scratch_.sums_of(at.head, first_slab_ + (at.query + row) / kSlabRows) +
                        (column * kSlabRows + lane_index());
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip) {
      if (at.query + row + strip * kSlabRows >= tile_.sequence.queries.length) break;
#pragma unroll
      for (int i = 0; i < dq[strip].kSize; ++i) {
        add_to_global(sums + strip * kSlabRows * kHeadSize + i * kLanes, dq[strip].at[i]);
      }
    }
  }

  const BackwardProblem& problem_;
  const GradientScratch& scratch_;
  const MaskRoute route_;
  const Tile tile_;
  Memory& memory_;
  const std::int64_t first_slab_;
  const int warp_;
  Strip masks_[kKeyStrips][kParts];
  KeyVisibility visibility_[kKeyStrips];
  Accumulator<kOwnColumns> dk_[kKeyStrips];
  Accumulator<kOwnColumns> dv_[kKeyStrips];
};

template <typename Block>
__global__ void __launch_bounds__(Block::kThreads)
    tiled_backward_kernel(const __grid_constant__ BackwardProblem problem,
                          const __grid_constant__ GradientScratch scratch, MaskRoute route) {
  if constexpr (Step::kCompiled) {
    Tile tile = Block::Grid::tile(problem, problem.keys, Block::Grid::Longest::kFirstTile);
    if (tile.first_row >= tile.sequence.keys.length) return;
    tile.sequence = tile.sequence.without_blind_queries();
    const auto& held = for_main_loop(problem, &Problem::q, &BackwardProblem::dout);
    Block(held, scratch, route, tile, shared_layout<typename Block::Memory>()).run();
  } else {
    trap();
  }
}

template <typename T, typename Shape>
Status launch_tiled_backward(const Call& call, const BackwardProblem& problem) {
  using Block = TiledBackward<T, Shape>;
  static_assert(sizeof(typename Block::Memory) <= Shape::kSharedBytes);
  return launch_tiles<Block>(call, tiled_backward_kernel<Block>, problem, problem.keys,
                             GradientScratch::of(problem));
}

}  // namespace regraft::kernels::attention::fast::inline REGRAFT_STEP
