// The backward pass on Hopper. A block stays on its multiprocessor and takes one tile of 128 keys
// after another. Each of two warpgroups owns 64 of them, and sums their dk and dv in registers over
// every query of every head in the group. The two exchange their score gradients through shared
// memory, and each computes half of the tile's share of dq.
#pragma once

#include "attention/cuda/bulk_copy.hpp"
#include "attention/cuda/passes.hpp"
#include "attention/cuda/schedule.hpp"
#include "attention/cuda/score_gradient.hpp"
#include "runtime/launch.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention::fast {

struct HopperBackwardArguments {
  CUtensorMap q, k, v, dout, dk, dv;
  Problem problem;
  Schedule schedule;
  GradientScratch scratch;
};

using HopperBackwardRoles = Roles<2>;

template <typename Shape>
struct HopperBackwardMemory {
  static constexpr int kHeadSize = Shape::kHeadSize;
  static constexpr int kKeys = 2 * kGroupRows;
  // A block's dq is two squares of 64, one for each warpgroup.
  static constexpr int kQueries = 2 * kGroupRows * kPanelColumns / kHeadSize;
  static constexpr int kStages = Shape::kStages;
  using KeyTile = SharedTile<kKeys, kHeadSize>;
  using QueryTile = SharedTile<kQueries, kHeadSize>;
  using GradientTile = SharedTile<kKeys, kQueries>;

  typename KeyTile::Storage k, v;
  typename QueryTile::Storage q[kStages], dout[kStages];
  typename GradientTile::Storage dscores[2];
  Outbox<kWarpRows * kPanelColumns * sizeof(float)> outbox[HopperBackwardRoles::kComputeWarps];
  BlockStatistics<kQueries> statistics[kStages];
  Ring<1, ReleasedBy::kLanes> key_ring;
  Ring<kStages, ReleasedBy::kLanes> query_ring;
  TileMailbox mailbox;
};

template <int TileRows>
REGRAFT_DEVICE Tile key_tile(const TileWalk<TileRows>& walk, const Problem& problem) {
  Tile tile = walk.tile(problem);
  tile.sequence = tile.sequence.without_blind_queries();
  return tile;
}

// The order in which a tile takes its blocks of queries. A pair of tiles takes the short one's
// backwards and then the long one's forwards, which keeps all pairs of a head at the same block at
// the same time, so that they share it in the cache.
template <int Queries>
struct QueryOrder {
  int first, stride, count;

  REGRAFT_DEVICE QueryOrder(const Tile& keys, const Schedule& schedule) {
    const QueryBlocks<Queries> blocks(keys);
    const bool backwards = schedule.paired && 2 * keys.first_row >= keys.sequence.keys.length;
    count = tiles_in(blocks.end - blocks.begin, Queries);
    first = backwards ? blocks.begin + (count - 1) * Queries : blocks.begin;
    stride = backwards ? -Queries : Queries;
  }
};

template <typename Memory>
REGRAFT_DEVICE void load_key_tiles(const HopperBackwardArguments& arguments, Memory& memory) {
  TileWalk<Memory::kKeys> walk(arguments.schedule);
  unsigned load = 0;
  for (; walk.advance(); ++load) {
    const Tile tile = key_tile(walk, arguments.problem);
    if (lane_index() == 0) {
      const MapPosition at = MapPosition::of(arguments.problem, tile.sequence.batch,
                                             tile.sequence.seen_keys(), tile.head, tile.first_row);
      prefetch<typename Memory::KeyTile>(arguments.k, at);
      prefetch<typename Memory::KeyTile>(arguments.v, at);
      PhaseBarrier& full = memory.key_ring.claim(load);
      memory.mailbox.post(load, tile);
      full.arrive_expecting(2 * Memory::KeyTile::kBytes);
      start_load(typename Memory::KeyTile(memory.k), arguments.k, at, full);
      start_load(typename Memory::KeyTile(memory.v), arguments.v, at, full);
    }
    __syncwarp();
  }
  if (lane_index() == 0) {
    PhaseBarrier& full = memory.key_ring.claim(load);
    memory.mailbox.post_end(load);
    full.arrive();
  }
}

// `statistics` and `at` are of the block's first query, and `count` queries follow in the sequence.
template <typename Memory>
REGRAFT_DEVICE void load_query_block(const HopperBackwardArguments& arguments, Memory& memory,
                                     unsigned load, MapPosition at, const RowStatistics* statistics,
                                     int count) {
  constexpr int kEach = Memory::kQueries / kLanes;
  const unsigned stage = load % Memory::kStages;
  RowStatistics rows[kEach];
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    rows[i] = memory.statistics[stage].fetch(statistics, i * kLanes + lane_index(), count);
  }
  PhaseBarrier& full = memory.query_ring.claim(load);
  if (lane_index() == 0) {
    full.arrive_expecting(2 * Memory::QueryTile::kBytes);
    start_load(typename Memory::QueryTile(memory.q[stage]), arguments.q, at, full);
    start_load(typename Memory::QueryTile(memory.dout[stage]), arguments.dout, at, full);
  }
#pragma unroll
  for (int i = 0; i < kEach; ++i) memory.statistics[stage].set(i * kLanes + lane_index(), rows[i]);
  full.arrive();
}

template <typename Memory>
REGRAFT_DEVICE void load_query_blocks(const HopperBackwardArguments& arguments, Memory& memory) {
  const Problem& problem = arguments.problem;
  TileWalk<Memory::kKeys> walk(arguments.schedule);
  unsigned load = 0;
  while (walk.advance()) {
    const Tile tile = key_tile(walk, problem);
    const QueryOrder<Memory::kQueries> order(tile, arguments.schedule);
    const MapPosition start = MapPosition::of(problem, tile.sequence.batch, tile.sequence.queries,
                                              tile.head * problem.group(), 0);
    const std::int64_t slab = GradientScratch::first_slab(problem, tile.sequence.batch);
#pragma unroll 1
    for (int i = 0; i < order.count; ++i) {
      const int query = order.first + i * order.stride;
#pragma unroll 1
      for (MapPosition at = start.below(query); at.head < start.head + problem.group(); ++at.head) {
        load_query_block(arguments, memory, load++, at,
                         arguments.scratch.statistics_of(at.head, slab) + query,
                         tile.sequence.queries.length - query);
      }
    }
  }
}

// One computing warpgroup.
template <typename T, typename Shape>
class HopperBackwardGroup {
  using Memory = HopperBackwardMemory<Shape>;
  static constexpr int kHeadSize = Memory::kHeadSize;
  static constexpr int kQueries = Memory::kQueries;
  static constexpr bool kSplitsColumns = kHeadSize > kPanelColumns;  // Of dq; otherwise its rows.

 public:
  REGRAFT_DEVICE HopperBackwardGroup(const HopperBackwardArguments& arguments, Memory& memory,
                                     int warp)
      : arguments_(arguments), memory_(memory), warp_(warp), group_(warp / kGroupWarps) {}

  REGRAFT_DEVICE void run() {
    for (unsigned load = 0;; ++load) {
      memory_.key_ring.await(load);
      if (memory_.mailbox.is_end(load)) break;
      sum_over_queries(memory_.mailbox.tile(load));
      memory_.key_ring.release(load);
      store_tile(memory_.mailbox.tile(load));
    }
    memory_.outbox[warp_].await_empty();
  }

 private:
  REGRAFT_DEVICE void sum_over_queries(const Tile& tile) {
    const Problem& problem = arguments_.problem;
    const KeyVisibility visibility(tile.sequence, tile.first_row + warp_ * kWarpRows);
    const QueryOrder<kQueries> order(tile, arguments_.schedule);
    const int end = uniform(tile.sequence.queries.length);
    const int dq_row = (kSplitsColumns ? warp_ % kGroupWarps : warp_) * kWarpRows;
    const int dq_column = kSplitsColumns ? group_ * kPanelColumns : 0;
    float* const first_sums =
        arguments_.scratch.sums_of(tile.head * problem.group(),
                                   GradientScratch::first_slab(problem, tile.sequence.batch)) +
        (dq_row * kHeadSize + dq_column * kWarpRows);
    dk_.clear();
    dv_.clear();
#pragma unroll 1
    for (int i = 0; i < uniform(order.count); ++i) {
      const int query = uniform(order.first + i * order.stride);
      float* sums = first_sums + std::int64_t{query} * kHeadSize;
#pragma unroll 1
      for (int heads = problem.group(); heads > 0; --heads, ++blocks_) {
        step(visibility, query, sums, query + dq_row < end);
        sums += arguments_.scratch.slabs * arguments_.scratch.slab_floats;
      }
    }
  }

  // One block of queries: five products, with the elementwise work in their shadow.
  REGRAFT_DEVICE void step(const KeyVisibility& visibility, int first_query, float* sums,
                           bool has_slab) {
    const unsigned stage = blocks_ % Memory::kStages;
    const typename Memory::KeyTile k(memory_.k);
    const typename Memory::KeyTile v(memory_.v);
    const typename Memory::QueryTile q(memory_.q[stage]);
    const typename Memory::QueryTile dout(memory_.dout[stage]);
    const typename Memory::GradientTile exchange(memory_.dscores[blocks_ % 2]);
    Accumulator<kQueries> scores;
    Accumulator<kQueries> gradient;

    memory_.query_ring.await(blocks_);
    start_product<T, kHeadSize, Into::kReplace>(
        scores, over_columns(k.from_row(group_ * kGroupRows)), over_columns(q));
    start_product<T, kHeadSize, Into::kReplace>(
        gradient, over_columns(v.from_row(group_ * kGroupRows)), over_columns(dout));
    finish_products<1>(scores);
    visibility.hide(scores, first_query);
    restore_weights(scores, memory_.statistics[stage], arguments_.problem.scale * kLog2E);
    finish_products<0>(gradient);
    differentiate_softmax(gradient, scores, memory_.statistics[stage]);

    Fragments<kQueries> weights = scores.template rounded<T>();
    Fragments<kQueries> dscores = gradient.template rounded<T>();
    pin(weights);
    pin(dscores);
    start_product<T, kQueries, Into::kAdd>(dv_, weights, over_rows(dout));
    store_blocks(exchange.from_row(warp_ * kWarpRows), dscores);
    publish_shared_writes();
    meet_at(1, 2 * kGroupThreads);

    Accumulator<kPanelColumns> dq;
    start_product<T, Memory::kKeys, Into::kReplace>(
        dq, over_rows(exchange.from_panel(kSplitsColumns ? 0 : group_)),
        over_rows(k.from_panel(kSplitsColumns ? group_ : 0)));
    start_product<T, kQueries, Into::kAdd>(dk_, dscores, over_rows(q));
    finish_products<1>(dv_, dq);
    if (has_slab) memory_.outbox[warp_].add(dq, sums);
    finish_products<0>(dk_);
    memory_.query_ring.release(blocks_);
  }

  REGRAFT_DEVICE void store_tile(const Tile& tile) {
    const int first_key = tile.first_row + warp_ * kWarpRows;
    if (first_key >= tile.sequence.keys.length) return;
    const Problem& problem = arguments_.problem;
    const MapPosition at =
        MapPosition::of(problem, tile.sequence.batch, tile.sequence.keys, tile.head, first_key);
    memory_.outbox[warp_].store(dv_.template rounded<T>(), arguments_.dv, at);
    report_non_finite(dv_, problem, arguments_.scratch);
    report_non_finite(dk_, problem, arguments_.scratch);
    dk_.scale_rows(problem.scale, problem.scale);
    memory_.outbox[warp_].store(dk_.template rounded<T>(), arguments_.dk, at);
  }

  const HopperBackwardArguments& arguments_;
  Memory& memory_;
  const int warp_;
  const int group_;
  unsigned blocks_ = 0;  // Of queries, passed so far in all tiles.
  Accumulator<kHeadSize> dk_;
  Accumulator<kHeadSize> dv_;
};

template <typename T, typename Shape>
__global__ void __launch_bounds__(HopperBackwardRoles::kThreads, 1)
    hopper_backward_kernel(const __grid_constant__ HopperBackwardArguments arguments) {
  auto& memory = shared_layout<HopperBackwardMemory<Shape>>();
  if (threadIdx.x == 0) {
    memory.key_ring.initialize(1, HopperBackwardRoles::kComputeWarps);
    // Every lane arrives with its statistics, and one also for the copies.
    memory.query_ring.initialize(kLanes + 1, HopperBackwardRoles::kComputeWarps);
  }
  __syncthreads();

  const int warp = warp_index();
  if (warp < kGroupWarps) {
    HopperBackwardRoles::become_loader();
    if (warp == 0) {
      load_key_tiles(arguments, memory);
    } else if (warp == 1) {
      load_query_blocks(arguments, memory);
    }
  } else {
    HopperBackwardRoles::become_computer();
    HopperBackwardGroup<T, Shape>(arguments, memory, warp - kGroupWarps).run();
  }
}

template <typename T, typename Shape>
Status launch_hopper_backward(const Call& call, const BackwardProblem& problem) {
  using Memory = HopperBackwardMemory<Shape>;
  TensorMapper mapper(call.operation, problem);
  const HopperBackwardArguments arguments{
      mapper.queries(problem.q, Memory::kQueries),
      mapper.seen_keys(problem.k, Memory::kKeys),
      mapper.seen_keys(problem.v, Memory::kKeys),
      mapper.queries(problem.dout, Memory::kQueries),
      mapper.keys(problem.dk, kWarpRows),
      mapper.keys(problem.dv, kWarpRows),
      problem,
      Schedule::of(problem, problem.keys, problem.queries, Memory::kKeys, OddTile::kMiddle,
                   call.device.multiprocessors),
      GradientScratch::of(problem)};
  REGRAFT_RETURN_IF_FAILED(mapper.status());
  return launch(call.operation, hopper_backward_kernel<T, Shape>,
                {{arguments.schedule.blocks}, {HopperBackwardRoles::kThreads}, sizeof(Memory)},
                call.stream, arguments);
}

}  // namespace regraft::kernels::attention::fast
