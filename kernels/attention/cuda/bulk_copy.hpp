// Copies by Hopper's copy engine. One thread starts each, and the others go on.
#pragma once

#include <algorithm>

#include "attention/cuda/pipeline.hpp"
#include "attention/cuda/tensor_map.hpp"
#include "attention/tiled/sequence.hpp"

namespace regraft::kernels::attention::fast {

// A row's place in a tensor map; tensor_map.hpp explains the packed form.
struct MapPosition {
  int row, head, sequence, rewind;

  static REGRAFT_DEVICE MapPosition of(const Problem& problem, int batch, Span span, int head,
                                       int row) {
    if (!problem.packed) return {span.begin + row, head, batch, 0};
    return {kRowWindow - span.length + row, head, span.begin + span.length, kRowWindow};
  }

  [[nodiscard]] REGRAFT_DEVICE MapPosition below(int rows) const {
    return {row + rows, head, sequence, rewind};
  }
};

// The tile's bytes count towards `full`, which must have been told to expect them.
template <int Rows, int Columns>
REGRAFT_DEVICE void start_load(SharedTile<Rows, Columns> tile, const CUtensorMap& map,
                               MapPosition at, PhaseBarrier& full) {
#pragma unroll
  for (int panel = 0; panel < tile.kPanels; ++panel) {
    asm volatile(
        "cp.async.bulk.tensor.5d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%3, %4, %5, %6, %7}], [%2];" ::"r"(tile.from_panel(panel).address),
        "l"(&map), "r"(full.address()), "r"(panel * kPanelColumns), "r"(at.row), "r"(at.head),
        "r"(at.sequence), "r"(at.rewind)
        : "memory");
  }
}

// Brings what start_load() will want into the L2 cache.
template <typename TileType>
REGRAFT_DEVICE void prefetch(const CUtensorMap& map, MapPosition at) {
#pragma unroll
  for (int panel = 0; panel < TileType::kPanels; ++panel) {
    asm volatile(
        "cp.async.bulk.prefetch.tensor.5d.L2.global [%0, {%1, %2, %3, %4, %5}];" ::"l"(&map),
        "r"(panel * kPanelColumns), "r"(at.row), "r"(at.head), "r"(at.sequence), "r"(at.rewind));
  }
}

// A warp's own piece of shared memory, through which its results leave. All lanes call together.
template <int Bytes>
class Outbox {
 public:
  // Stores 16 rows, as many panels at a time as there is room for. The map's box is 16 rows high.
  template <int Columns, int First = 0>
  REGRAFT_DEVICE void store(const Fragments<Columns>& rows, const CUtensorMap& map,
                            MapPosition at) {
    constexpr int kCount = std::min(Columns - First, Bytes / (2 * kWarpRows));
    const SharedTile<kWarpRows, kCount> tile(shared_address(chunks_));
    Fragments<kCount> part;
#pragma unroll
    for (int i = 0; i < kCount / 16; ++i) part.at[i] = rows.at[First / 16 + i];
    await_empty();
    store_blocks(tile, part);
    if (hand_over()) {
#pragma unroll
      for (int panel = 0; panel < tile.kPanels; ++panel) {
        asm volatile(
            "cp.async.bulk.tensor.5d.global.shared::cta.bulk_group"
            " [%1, {%2, %3, %4, %5, %6}], [%0];" ::"r"(tile.from_panel(panel).address),
            "l"(&map), "r"(First + panel * kPanelColumns), "r"(at.row), "r"(at.head),
            "r"(at.sequence), "r"(at.rewind)
            : "memory");
      }
      commit();
    }
    if constexpr (First + kCount < Columns) store<Columns, First + kCount>(rows, map, at);
  }

  // Adds atomically to floats in global memory, which hold the lanes' elements in runs of four.
  template <int Columns>
  REGRAFT_DEVICE void add(const Accumulator<Columns>& values, float* sums) {
    constexpr int kSent = kWarpRows * Columns * sizeof(float);
    static_assert(kSent <= Bytes);
    await_empty();
#pragma unroll
    for (int i = 0; i < values.kSize; i += 4) {
      chunks_[i / 4 * kLanes + lane_index()] = {values.at[i], values.at[i + 1], values.at[i + 2],
                                                values.at[i + 3]};
    }
    if (!hand_over()) return;
    asm volatile(
        "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], %2;" ::"l"(sums),
        "r"(shared_address(chunks_)), "n"(kSent)
        : "memory");
    commit();
  }

  // Before the warp ends, as the engine reads the block's shared memory.
  static REGRAFT_DEVICE void await_empty() {
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    __syncwarp();
  }

  // Before ordinary stores to what was sent.
  static REGRAFT_DEVICE void await_delivery() {
    asm volatile("cp.async.bulk.wait_group 0; fence.proxy.async.global;" ::: "memory");
    __syncwarp();
  }

 private:
  // True in the lane that is to start the copy.
  static REGRAFT_DEVICE bool hand_over() {
    publish_shared_writes();
    __syncwarp();
    return lane_index() == 0;
  }

  static REGRAFT_DEVICE void commit() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

  float4 chunks_[Bytes / sizeof(float4)];
};

}  // namespace regraft::kernels::attention::fast
