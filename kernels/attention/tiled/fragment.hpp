// Matrices held in a warp's registers. mma.sync and wgmma agree on the layout, so everything done
// to them between two products is written once, for both.
//
// A warp holds 16 rows. Four neighbouring lanes, a quad, share rows lane / 4 and lane / 4 + 8, and
// each has two adjacent columns out of every eight.
#pragma once

#include <cstdint>
#include <type_traits>

#include "portability/element.hpp"
#include "portability/warp.hpp"

namespace regraft::kernels::attention::fast {

// These kernels are made of instructions that are defined on 32 lanes. Devices that report another
// warp size never get here.
inline constexpr int kLanes = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;
inline constexpr int kQuad = 4;
inline constexpr int kWarpRows = 16;
inline constexpr float kLog2E = 1.4426950408889634F;
inline constexpr float kLn2 = 0.6931471805599453F;

template <typename T>
inline constexpr bool kIsHalf = std::is_same_v<T, Float16>;

REGRAFT_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % kLanes); }

// Lane 0's value. It also tells the compiler that the value may live in a uniform register.
REGRAFT_DEVICE int uniform(int value) { return shuffle(value, 0); }

REGRAFT_DEVICE int warp_index() { return uniform(static_cast<int>(threadIdx.x / kLanes)); }

REGRAFT_DEVICE float fast_exp2(float x) {
  float y;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}

template <typename T>
REGRAFT_DEVICE std::uint32_t pack_pair(float low, float high) {
  std::uint32_t pair;
  if constexpr (kIsHalf<T>) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
}

// 16 x 16 elements of 16 bits: the left operand of one matrix instruction.
struct Fragment {
  std::uint32_t pair[4];
};

// 16 x Columns elements of 16 bits.
template <int Columns>
struct Fragments {
  Fragment at[Columns / 16];
};

// Which of its two rows, and which column, a lane's accumulator element `i` belongs to.
constexpr REGRAFT_DEVICE int half_of(int i) { return i / 2 % 2; }
constexpr REGRAFT_DEVICE int column_step(int i) { return i / 4 * 8 + i % 2; }
REGRAFT_DEVICE int lane_row(int half) { return lane_index() / 4 + 8 * half; }
REGRAFT_DEVICE int lane_column() { return lane_index() % 4 * 2; }

// 16 x Columns floats.
template <int Columns>
struct Accumulator {
  static constexpr int kSize = Columns / 2;
  float at[kSize];

  REGRAFT_DEVICE void clear() {
#pragma unroll
    for (int i = 0; i < kSize; ++i) at[i] = 0;
  }

  REGRAFT_DEVICE void scale_rows(float upper, float lower) {
#pragma unroll
    for (int i = 0; i < kSize; ++i) at[i] *= half_of(i) == 0 ? upper : lower;
  }

  // Of this lane's elements.
  [[nodiscard]] REGRAFT_DEVICE bool is_finite() const {
    float probe[4] = {0, 0, 0, 0};
#pragma unroll
    for (int i = 0; i < kSize; ++i) probe[i % 4] = fmaf(at[i], 0, probe[i % 4]);
    return !isnan(probe[0] + probe[1] + probe[2] + probe[3]);
  }

  template <typename T>
  [[nodiscard]] REGRAFT_DEVICE Fragments<Columns> rounded() const {
    Fragments<Columns> result;
#pragma unroll
    for (int i = 0; i < kSize / 2; ++i) {
      result.at[i / 4].pair[i % 4] = pack_pair<T>(at[2 * i], at[2 * i + 1]);
    }
    return result;
  }
};

}  // namespace regraft::kernels::attention::fast
