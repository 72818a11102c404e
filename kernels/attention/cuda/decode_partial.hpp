// Results of decoding over a part of the keys, and how the parts are brought together.
#pragma once

#include "attention/tiled/finish_rows.hpp"
#include "portability/grid.hpp"

namespace regraft::kernels::attention::fast {

// The attention of 16 rows over some of their keys, not yet divided by the sum.
template <int HeadSize>
struct Partial {
  float out[kWarpRows][HeadSize + 8];  // Padded, to put rows in different banks.
  float peak[kWarpRows];
  float sum[kWarpRows];
};

// One row of `count` partials, up to a warp's lanes. All lanes call together, and each
// has the loads of Batch partials in flight.
template <typename T, int HeadSize>
struct MergedRow {
  SpreadRow<T, HeadSize> out;
  float peak;
  float sum;

  template <int Batch, typename PartialAt>
  static REGRAFT_DEVICE MergedRow of(int row, int count, PartialAt partial_at) {
    const bool has_one = lane_index() < count;
    const float own_peak = has_one ? partial_at(lane_index())->peak[row] : -FLT_MAX;
    const float own_sum = has_one ? partial_at(lane_index())->sum[row] : 0;
    MergedRow merged{{}, reduce_lanes(own_peak, kLanes, Max{}), 0};
    const float own_weight = __expf(own_peak - merged.peak);
    merged.sum = reduce_lanes(own_sum * own_weight, kLanes, Sum{});
#pragma unroll 1
    for (int first = 0; first < count; first += Batch) {
      float parts[Batch][HeadSize / kLanes];
#pragma unroll
      for (int i = 0; i < Batch; ++i) {
        const float* const from = partial_at(min(first + i, count - 1))->out[row] + lane_index();
#pragma unroll
        for (int j = 0; j < merged.out.kSize; ++j) parts[i][j] = from[j * kLanes];
      }
#pragma unroll
      for (int i = 0; i < Batch; ++i) {
        const float weight = shuffle(own_weight, first + i);
#pragma unroll
        for (int j = 0; j < merged.out.kSize; ++j) {
          merged.out.at[j] += weight * (first + i < count ? parts[i][j] : 0);
        }
      }
    }
    return merged;
  }

  REGRAFT_DEVICE void store(Partial<HeadSize>& to, int row) const {
#pragma unroll
    for (int j = 0; j < out.kSize; ++j) to.out[row][j * kLanes + lane_index()] = out.at[j];
    if (lane_index() != 0) return;
    to.peak[row] = peak;
    to.sum[row] = sum;
  }
};

// Global memory through which the blocks of a cooperative grid pass their partials. A forward call
// has no workspace, so all share this one, and a grid holds it only while it merges.
//
// A grid asks for it once all its blocks are running. The holder then needs nothing that a waiting
// grid has, so waiting always ends.
class PartialExchange {
 public:
  static constexpr int kBytes = 9 << 18;

  // By all threads of the grid, at some time after a sync_grid().
  REGRAFT_DEVICE void acquire() {
    if (blockIdx.x == 0 && threadIdx.x == 0) {
      while (atomicCAS(&blocks_using_, 0, gridDim.x) != 0) __nanosleep(200);
      __threadfence();
    }
    sync_grid();
  }

  // By all threads of a block, once it has read what it needs.
  REGRAFT_DEVICE void release() {
    __syncthreads();
    if (threadIdx.x != blockDim.x - 1) return;  // The first warp has most left to do.
    __threadfence();
    atomicSub(&blocks_using_, 1);
  }

  template <int HeadSize>
  [[nodiscard]] REGRAFT_DEVICE Partial<HeadSize>* partials() {
    return reinterpret_cast<Partial<HeadSize>*>(floats_);
  }

 private:
  float floats_[kBytes / sizeof(float)];
  unsigned blocks_using_;
};

}  // namespace regraft::kernels::attention::fast
