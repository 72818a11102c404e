// dk and dv on Hopper at head sizes up to 256, where either fills half of a warpgroup's registers.
// So both warpgroups take the same 64 keys. The first works out the weights and sums dv. The second
// gets the weights from it, works out the score gradient and sums dk.
#pragma once

#include "attention/cuda/hopper_backward_loads.hpp"

namespace regraft::kernels::attention::fast {

struct WideKeysMemory {
  static constexpr int kKeys = kGroupRows;
  static constexpr int kQueries = 64;
  static constexpr int kStages = 2;
  static constexpr bool kOwnOutRing = true;  // A step is done with dout sooner than with q.
  using KeyTile = SharedTile<kKeys, kMaxAttentionHeadSize>;
  using ValueTile = KeyTile;
  using QueryTile = SharedTile<kQueries, kMaxAttentionHeadSize>;
  using OutTile = QueryTile;

  KeyTile::Storage k, v;
  QueryTile::Storage q[kStages], dout[kStages];
  Outbox<SharedTile<kWarpRows, kPanelColumns>::kBytes> outbox[HopperBackwardRoles::kComputeWarps];
  float4 weights[Accumulator<kQueries>::kSize / 4][kGroupThreads];
  BlockStatistics<kQueries> statistics[kStages];
  Ring<1, ReleasedBy::kLanes> key_ring;
  Ring<kStages, ReleasedBy::kLanes> query_ring;
  Ring<kStages> out_ring;
  Ring<1, ReleasedBy::kLanes> weight_ring;  // From the first warpgroup to the second.
  TileMailbox mailbox;

  REGRAFT_DEVICE void initialize_own_rings() {
    out_ring.initialize(1, HopperBackwardRoles::kComputeWarps);
    weight_ring.initialize(kGroupThreads, kGroupWarps);
  }
};

// One computing warpgroup.
template <typename T>
class WideKeysGroup {
  static constexpr int kSize = kMaxAttentionHeadSize;
  static constexpr int kQueries = WideKeysMemory::kQueries;

 public:
  using Memory = WideKeysMemory;
  static constexpr bool kNeedsLeanLoaders = false;

  REGRAFT_DEVICE WideKeysGroup(const HopperBackwardArguments& arguments, Memory& memory, int warp)
      : arguments_(arguments), memory_(memory), warp_(warp) {}

  REGRAFT_DEVICE void run() {
    if (warp_ < kGroupWarps) {
      run_tiles<true>();
    } else {
      run_tiles<false>();
    }
    memory_.outbox[warp_].await_empty();
  }

 private:
  template <bool SumsDv>
  REGRAFT_DEVICE void run_tiles() {
    const Problem& problem = arguments_.problem;
    for (unsigned load = 0;; ++load) {
      memory_.key_ring.await(load);
      if (memory_.mailbox.is_end(load)) break;
      const Tile& tile = memory_.mailbox.tile(load);
      const int first_key = tile.first_row + warp_ % kGroupWarps * kWarpRows;
      const KeyVisibility visibility(tile.sequence, first_key);
      const QueryOrder<kQueries> order(tile, arguments_.schedule);
      sum_.clear();
#pragma unroll 1
      for (int i = 0; i < uniform(order.count); ++i) {
#pragma unroll 1
        for (int heads = problem.group(); heads > 0; --heads, ++blocks_) {
          if constexpr (SumsDv) {
            add_to_dv(visibility, uniform(order.first + i * order.stride));
          } else {
            add_to_dk();
          }
        }
      }
      memory_.key_ring.release(load);

      if (first_key >= tile.sequence.keys.length) continue;
      report_non_finite(sum_, problem, arguments_.scratch);
      if constexpr (!SumsDv) sum_.scale(problem.scale);
      memory_.outbox[warp_].store(
          sum_.template rounded<T>(), SumsDv ? arguments_.dv : arguments_.dk,
          MapPosition::of(problem, tile.sequence.batch, tile.sequence.keys, tile.head, first_key));
    }
  }

  static REGRAFT_DEVICE void dot(Accumulator<kQueries>& dots, Memory::KeyTile keys,
                                 Memory::QueryTile queries) {
    start_product<T, kSize, Into::kReplace>(dots, over_columns(keys), over_columns(queries));
    finish_products<0>(dots);
  }

  REGRAFT_DEVICE void add_to_dv(const KeyVisibility& visibility, int first_query) {
    const unsigned stage = blocks_ % Memory::kStages;
    Accumulator<kQueries> scores;
    memory_.query_ring.await(blocks_);
    dot(scores, Memory::KeyTile(memory_.k), Memory::QueryTile(memory_.q[stage]));
    visibility.hide(scores, first_query);
    restore_weights(scores, memory_.statistics[stage], arguments_.problem.scale * kLog2E);
    memory_.query_ring.release(blocks_);

    PhaseBarrier& written = memory_.weight_ring.claim(blocks_);
#pragma unroll
    for (int i = 0; i < scores.kSize; i += 4) {
      own_weights(i) = {scores.at[i], scores.at[i + 1], scores.at[i + 2], scores.at[i + 3]};
    }
    written.arrive();
    memory_.out_ring.await(blocks_);
    add(scores, Memory::OutTile(memory_.dout[stage]));
    memory_.out_ring.release(blocks_);
  }

  REGRAFT_DEVICE void add_to_dk() {
    const unsigned stage = blocks_ % Memory::kStages;
    Accumulator<kQueries> gradient;
    memory_.out_ring.await(blocks_);
    dot(gradient, Memory::ValueTile(memory_.v), Memory::OutTile(memory_.dout[stage]));
    memory_.out_ring.release(blocks_);

    memory_.query_ring.await(blocks_);
    memory_.weight_ring.await(blocks_);
#pragma unroll
    for (int i = 0; i < gradient.kSize; i += 4) {
      const float4 weights = own_weights(i);
      const float2 dots = *reinterpret_cast<const float2*>(memory_.statistics[stage].dot +
                                                           column_step(i) + lane_column());
      gradient.at[i] = weights.x * (gradient.at[i] - dots.x);
      gradient.at[i + 1] = weights.y * (gradient.at[i + 1] - dots.y);
      gradient.at[i + 2] = weights.z * (gradient.at[i + 2] - dots.x);
      gradient.at[i + 3] = weights.w * (gradient.at[i + 3] - dots.y);
    }
    memory_.weight_ring.release(blocks_);
    add(gradient, Memory::QueryTile(memory_.q[stage]));
    memory_.query_ring.release(blocks_);
  }

  // Where accumulator elements i to i + 3 pass between this thread and its twin in the other group.
  [[nodiscard]] REGRAFT_DEVICE float4& own_weights(int i) const {
    return memory_.weights[i / 4][threadIdx.x % kGroupThreads];
  }

  REGRAFT_DEVICE void add(const Accumulator<kQueries>& factors, Memory::QueryTile rows) {
    Fragments<kQueries> left = factors.template rounded<T>();
    pin(left);
    start_product<T, kQueries, Into::kAdd>(sum_, left, over_rows(rows));
    finish_products<0>(sum_);
  }

  const HopperBackwardArguments& arguments_;
  Memory& memory_;
  const int warp_;
  unsigned blocks_ = 0;  // Of queries, passed so far in all tiles.
  Accumulator<kSize> sum_;
};

}  // namespace regraft::kernels::attention::fast
