// dq for a deterministic backward pass, as all are on AMD. A block owns a tile of queries and walks
// their keys in order, so nothing is added atomically. That costs a second computing of the scores
// and their gradient.
//
// Products says how a generation multiplies: start<T, Adds>(d, a, b), finish<Running>(d), and
// await_operands(), a finish_fills() after which products may read what was filled.
#pragma once

#include "attention/tiled/mask.hpp"
#include "attention/tiled/online_softmax.hpp"
#include "attention/tiled/passes.hpp"
#include "attention/tiled/thread_copy.hpp"
#include "attention/tiled/tile_grid.hpp"
#include "runtime/launch.hpp"

namespace regraft::kernels::attention::fast::inline REGRAFT_STEP {

template <typename T, int HeadSize, typename Products,
          template <typename, RowsAre, int> class AnyStrip>
class QueryGradient {
  static constexpr int kWarps = Step::kNvidia ? 8 : 4;
  static constexpr int kQueries = kWarps * kWarpRows;
  static constexpr int kKeys = kQueries / 2;
  // Whether q and dout stay in registers, or are loaded for each block. At head size 64,
  // CUDA 13.0's ptxas gives the registers of dout to the score gradient while wgmma still needs
  // them for the next block.
  static constexpr bool kInRegisters = HeadSize > 64 || !Step::kNvidia;
  using QueryTile = SharedTile<kQueries, HeadSize>;
  using KeyTile = SharedTile<kKeys, HeadSize>;
  using Strip = AnyStrip<T, RowsAre::kQueries, kKeys>;

 public:
  static constexpr int kThreads = kWarps * kLanes;
  using Grid = TileGrid<kQueries>;

  // On their way to registers, q and dout pass through the two stages of k and of v. If they stay
  // in shared memory, they take two more.
  struct Memory {
    typename KeyTile::Storage k[kInRegisters ? 2 : 4], v[kInRegisters ? 2 : 4];
    MaskStorage<Strip, kWarps, true> masks;
  };

  REGRAFT_DEVICE QueryGradient(const BackwardProblem& problem, const GradientScratch& scratch,
                               MaskRoute route, const Tile& tile, Memory& memory)
      : problem_(problem),
        scratch_(scratch),
        route_(route),
        tile_(tile),
        memory_(memory),
        warp_(warp_index()),
        first_query_(tile.first_row + warp_ * kWarpRows) {}

  REGRAFT_DEVICE void run() {
    const Sequence& sequence = tile_.sequence;
    const std::int64_t slab =
        GradientScratch::first_slab(problem_, sequence.batch) + first_query_ / kSlabRows;
    load_queries(scratch_.statistics_of(tile_.head, slab));
    const int end = uniform(sequence.keys_seen_by(tile_.first_row + kQueries - 1));
    const int unmasked = uniform(sequence.keys_seen_by(first_query_));
    dq_.clear();
    start_keys(0);
    if (masked()) start_mask(0);
#pragma unroll 1
    for (int key = 0; key < end; key += kKeys) {
      Products::await_operands();
      const int next = key + kKeys;
      step(key, (next < end), (next > unmasked));
    }
    if (first_query_ >= sequence.queries.length) return;
    float* const sums = scratch_.sums_of(tile_.head, slab) + lane_index();
#pragma unroll
    for (int i = 0; i < dq_.kSize; ++i) sums[i * kLanes] = dq_.at[i];  // As SumRun::kTiled.
  }

 private:
  [[nodiscard]] REGRAFT_DEVICE bool masked() const { return problem_.mask.kind != MaskKind::kNone; }

  static REGRAFT_DEVICE QueryTile query_tile(const typename KeyTile::Storage* stages) {
    return QueryTile(shared_address(stages + (kInRegisters ? 0 : 2)));
  }

  REGRAFT_DEVICE void load_queries(const RowStatistics* statistics) {
    const auto rows = [&](const Operand& operand, int columns) {
      return GlobalRows<T>::of(operand, columns, tile_.sequence.batch, tile_.head,
                               tile_.sequence.queries)
          .from_row(tile_.first_row);
    };
    const QueryTile q = query_tile(memory_.k);
    const QueryTile dout = query_tile(memory_.v);
    start_fill<kThreads>(q, rows(problem_.q, problem_.head_size));
    start_fill<kThreads>(dout, rows(problem_.dout, problem_.value_size));
#pragma unroll
    for (int half = 0; half < kLaneRows; ++half) {
      const bool exists = first_query_ + lane_row(half) < tile_.sequence.queries.length;
      statistics_[half] = exists ? statistics[lane_row(half)] : RowStatistics{INFINITY, 0};
    }
    if constexpr (kInRegisters) {
      finish_fills();
      q_ = load_rows(q.from_row(warp_ * kWarpRows));
      dout_ = load_rows(dout.from_row(warp_ * kWarpRows));
      __syncthreads();
    }
  }

  REGRAFT_DEVICE void start_keys(int key) {
    const auto rows = [&](const Operand& operand, int columns) {
      return GlobalRows<T>::of(operand, columns, tile_.sequence.batch,
                               tile_.head / problem_.group(), tile_.sequence.seen_keys())
          .from_row(key);
    };
    start_fill<kThreads>(KeyTile(memory_.k[key / kKeys % 2]), rows(problem_.k, problem_.head_size));
    start_fill<kThreads>(KeyTile(memory_.v[key / kKeys % 2]),
                         rows(problem_.v, problem_.value_size));
  }

  [[nodiscard]] REGRAFT_DEVICE MaskWindow mask_window(int key) const {
    return MaskWindow::of(problem_, tile_.sequence, tile_.head, first_query_, key);
  }

  REGRAFT_DEVICE void start_mask(int key) {
    mask_.start(problem_.mask, route_, mask_window(key), memory_.masks[warp_]);
  }

  REGRAFT_DEVICE void step(int key, bool more, bool hides) {
    const KeyTile k(memory_.k[key / kKeys % 2]);
    const KeyTile v(memory_.v[key / kKeys % 2]);
    Accumulator<kKeys> scores;
    Accumulator<kKeys> gradient;
    if constexpr (!kInRegisters) {
      q_ = load_rows(query_tile(memory_.k).from_row(warp_ * kWarpRows));
      dout_ = load_rows(query_tile(memory_.v).from_row(warp_ * kWarpRows));
    }
    Products::template start<T, false>(scores, q_, over_columns(k));
    Products::template start<T, false>(gradient, dout_, over_columns(v));
    if (more) start_keys(key + kKeys);
    Products::template finish<1>(scores);
    if (masked()) {
      mask_.apply(scores, problem_, route_, [&] { return mask_window(key); }, memory_.masks[warp_]);
      if (more) start_mask(key + kKeys);
    }
    if (hides) hide_keys(scores, tile_.sequence, first_query_, key);
    const float scale = masked() ? kLog2E : problem_.scale * kLog2E;
#pragma unroll
    for (int i = 0; i < scores.kSize; ++i) {
      scores.at[i] = fast_exp2(fmaf(scores.at[i], scale, -statistics_[half_of(i)].log2_sum));
    }
    Products::template finish<0>(gradient);
#pragma unroll
    for (int i = 0; i < scores.kSize; ++i) {
      scores.at[i] *= gradient.at[i] - statistics_[half_of(i)].dot;
    }
    Fragments<kKeys> dscores = scores.template rounded<T>(kGradientGain<T>);
    Products::template start<T, true>(dq_, dscores, over_rows(k));
    Products::template finish<0>(dq_);
  }

  const BackwardProblem& problem_;
  const GradientScratch& scratch_;
  const MaskRoute route_;
  const Tile tile_;
  Memory& memory_;
  const int warp_;
  const int first_query_;  // Of this warp.
  RowStatistics statistics_[kLaneRows];
  Strip mask_;
  Fragments<HeadSize> q_;
  Fragments<HeadSize> dout_;
  Accumulator<HeadSize> dq_;
};

template <typename Block>
__global__ void __launch_bounds__(Block::kThreads, 1)
    query_gradient_kernel(const __grid_constant__ BackwardProblem problem,
                          const __grid_constant__ GradientScratch scratch, MaskRoute route) {
  if constexpr (Step::kCompiled) {
    Tile tile = Block::Grid::tile(problem, problem.queries, Block::Grid::Longest::kLastTile);
    tile.sequence = tile.sequence.without_blind_queries();
    if (tile.first_row >= tile.sequence.queries.length) return;
    Block(problem, scratch, route, tile, shared_layout<typename Block::Memory>()).run();
  } else {
    trap();
  }
}

template <typename Products, template <typename, RowsAre, int> class Strip>
Status launch_query_gradient(const Call& call, const BackwardProblem& problem) {
  return with_kernel_types<kMaxNarrowHeadSize>(problem, [&]<typename T, int HeadSize>() {
    using Block = QueryGradient<T, HeadSize, Products, Strip>;
    static_assert(sizeof(typename Block::Memory) <= kSmallSharedBytes);
    return launch_tiles<Block>(call, query_gradient_kernel<Block>, problem, problem.queries,
                               GradientScratch::of(problem));
  });
}

}  // namespace regraft::kernels::attention::fast::inline REGRAFT_STEP
