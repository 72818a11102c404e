// Matrices of 16 rows held in a warp's registers, in the layout of its Step. wgmma agrees with Mma
// on that, so everything done to them between two products is written once, for all.
#pragma once

#include <cstdint>

#include "attention/tiled/step.hpp"

namespace regraft::kernels::attention::fast::inline REGRAFT_STEP {

// A device that reports another warp size never gets here.
inline constexpr int kLanes = Step::kLanes;
inline constexpr unsigned kAllLanes = 0xffffffff;  // For CUDA's own intrinsics.
inline constexpr int kLaneRows = Step::kLaneRows;
inline constexpr int kWarpRows = 16;
inline constexpr float kLog2E = 1.4426950408889634F;
inline constexpr float kLn2 = 0.6931471805599453F;

// Weights and score gradients are often subnormal in fp16. Where a step would take those for zero,
// they enter it this many times too large, and its sums are divided again. A weight is at most 1.
// A gradient that overflows is caught by report_non_finite().
template <typename T>
inline constexpr float kWeightGain = Step::kFlushesSubnormals && kIsHalf<T> ? 1 << 14 : 1;
template <typename T>
inline constexpr float kGradientGain = Step::kFlushesSubnormals && kIsHalf<T> ? 1 << 10 : 1;

REGRAFT_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % kLanes); }

REGRAFT_DEVICE int warp_index() { return uniform(static_cast<int>(threadIdx.x / kLanes)); }

using Fragment = Step::Fragment;

// 16 x Columns elements of 16 bits.
template <int Columns>
struct Fragments {
  Fragment at[Columns / 16];
};

// A lane's element `i` is in row lane_row(half_of(i)) and column lane_column() + column_step(i).
// Elements 2 n and 2 n + 1 are neighbours.
constexpr REGRAFT_DEVICE int half_of(int i) { return i / Step::kRun % kLaneRows; }
constexpr REGRAFT_DEVICE int column_step(int i) {
  return i / (Step::kRun * kLaneRows) * (Step::kRun * Step::kRowLanes) + i % Step::kRun;
}
REGRAFT_DEVICE int lane_row(int half) {
  return Step::kRowLaneStride == 1 ? lane_index() / Step::kRowLanes + kWarpRows / kLaneRows * half
                                   : lane_index() % kWarpRows;
}
REGRAFT_DEVICE int lane_in_row() { return lane_index() / Step::kRowLaneStride % Step::kRowLanes; }
REGRAFT_DEVICE int lane_column() { return lane_in_row() * Step::kRun; }

// Combines `value` over the lanes that share a row, and gives each the result.
template <typename Combine>
REGRAFT_DEVICE float reduce_row(float value, Combine combine) {
#pragma unroll
  for (int apart = Step::kRowLanes / 2; apart > 0; apart /= 2) {
    value = combine(value, shuffle_xor(value, apart * Step::kRowLaneStride));
  }
  return value;
}

// 16 x Columns floats.
template <int Columns>
struct Accumulator {
  static constexpr int kSize = Columns / 16 * Step::kElements;
  float at[kSize];

  REGRAFT_DEVICE void clear() {
#pragma unroll
    for (int i = 0; i < kSize; ++i) at[i] = 0;
  }

  // By a factor for each of this lane's rows. If it has only one, `last` is not used.
  REGRAFT_DEVICE void scale_rows(float first, float last) {
#pragma unroll
    for (int i = 0; i < kSize; ++i) at[i] *= half_of(i) == 0 ? first : last;
  }

  REGRAFT_DEVICE void scale(float factor) { scale_rows(factor, factor); }

  // Of this lane's elements.
  [[nodiscard]] REGRAFT_DEVICE bool is_finite() const {
    float probe[4] = {0, 0, 0, 0};
#pragma unroll
    for (int i = 0; i < kSize; ++i) probe[i % 4] = fmaf(at[i], 0, probe[i % 4]);
    return !isnan(probe[0] + probe[1] + probe[2] + probe[3]);
  }

  template <typename T>
  [[nodiscard]] REGRAFT_DEVICE Fragments<Columns> rounded(float gain = 1) const {
    constexpr int kPairs = Step::kElements / 2;
    Fragments<Columns> result;
#pragma unroll
    for (int i = 0; i < kSize / 2; ++i) {
      result.at[i / kPairs].pair[i % kPairs] =
          narrow_pair<T>(at[2 * i] * gain, at[2 * i + 1] * gain);
    }
    return result;
  }
};

}  // namespace regraft::kernels::attention::fast::inline REGRAFT_STEP
