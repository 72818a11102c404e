// A matrix step: d += a b on blocks of 16 x 16, by one warp, and which lane holds which element.
// The tiled kernels are written against `Step`. A source chooses it by defining REGRAFT_STEP before
// any include, and gets everything that depends on it in an inline namespace of that name.
#pragma once

#include "portability/matrix.hpp"
#include "portability/warp.hpp"

#ifndef REGRAFT_STEP
#define REGRAFT_STEP Mma
#endif

namespace regraft::kernels::attention::steps {

// The layout of d. A lane has LaneRows of the 16 rows, and of each, runs of Run adjacent columns.
// The lanes that share a row are RowLaneStride apart.
template <int Lanes, int LaneRows, int Run, int RowLaneStride>
struct Sums {
  static constexpr int kLanes = Lanes;
  static constexpr int kLaneRows = LaneRows;
  static constexpr int kRun = Run;
  static constexpr int kRowLanes = Lanes * LaneRows / 16;
  static constexpr int kRowLaneStride = RowLaneStride;
  static constexpr int kElements = 16 * 16 / Lanes;  // In a lane.

  // A block of d after rounding to 16 bits, each element where it was.
  using Fragment = Pairs<kElements / 2>;
};

struct Mma : Sums<32, 2, 2, 1> {
  static constexpr bool kCompiled = true;
  // Has ldmatrix, cp.async, and at least 99 KiB of shared memory where AMD has 64.
  static constexpr bool kNvidia = true;
  static constexpr bool kFlushesSubnormals = false;
  // Whether dq may be summed by atomic additions. AMD's own are unsafe on some kinds of memory, and
  // HIP's safe ones are loops, so there it always gets a launch of its own.
  static constexpr bool kAddsAtomically = true;
  using Operand = Fragment;

  static REGRAFT_DEVICE Operand as_left(const Fragment& rounded) { return rounded; }

  template <typename T>
  static REGRAFT_DEVICE void multiply(float* d, const Operand& a, const Operand& b) {
    mma_16x8x16<T>(d, a, {{b.pair[0], b.pair[1]}});
    mma_16x8x16<T>(d + 4, a, {{b.pair[2], b.pair[3]}});
  }
};

// AMD's instructions give a lane part of a column of d. So both steps swap the operands and compute
// the transpose, which leaves a lane part of one row, as softmax and the next product want it.
//
// A lane's operand is kDepth adjacent summed positions, from first_summed() on, of row lane % 16 of
// a or of column right_column() of b.
struct Mfma : Sums<64, 1, 4, 16> {
  static constexpr bool kCompiled = REGRAFT_HAS_MFMA;
  static constexpr bool kNvidia = false;
  static constexpr bool kFlushesSubnormals = kMfmaFlushesSubnormals;
  static constexpr bool kAddsAtomically = false;
  static constexpr int kDepth = 4;
  using Operand = Fragment;

  static REGRAFT_DEVICE unsigned first_summed(unsigned lane) { return lane / 16 * 4; }
  static REGRAFT_DEVICE unsigned right_column(unsigned lane) { return lane % 16; }
  static REGRAFT_DEVICE Operand as_left(const Fragment& rounded) { return rounded; }

  template <typename T>
  static REGRAFT_DEVICE void multiply(float* d, const Operand& a, const Operand& b) {
    mfma_16x16x16<T>(d, b, a);
  }
};

struct Wmma : Sums<32, 1, 8, 16> {
  static constexpr bool kCompiled = REGRAFT_HAS_WMMA;
  static constexpr bool kNvidia = false;
  static constexpr bool kFlushesSubnormals = false;
  static constexpr bool kAddsAtomically = false;
  static constexpr int kDepth = 16;
  using Operand = Pairs<8>;

  static REGRAFT_DEVICE unsigned first_summed(unsigned /*lane*/) { return 0; }
  // The instruction deals its results to the two halves of the warp in turn. With b's columns in
  // this order, each half gets eight adjacent ones.
  static REGRAFT_DEVICE unsigned right_column(unsigned lane) {
    return lane % 2 * 8 + lane % 16 / 2;
  }

  // Both lanes of a row need all of it.
  static REGRAFT_DEVICE Operand as_left(const Fragment& rounded) {
    const bool first = threadIdx.x % kLanes < 16;
    Operand whole;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const std::uint32_t own = rounded.pair[i];
      const std::uint32_t other = shuffle_xor(own, 16);
      whole.pair[i] = first ? own : other;
      whole.pair[i + 4] = first ? other : own;
    }
    return whole;
  }

  template <typename T>
  static REGRAFT_DEVICE void multiply(float* d, const Operand& a, const Operand& b) {
    wmma_16x16x16<T>(d, b, a);
  }
};

}  // namespace regraft::kernels::attention::steps

namespace regraft::kernels::attention::fast::inline REGRAFT_STEP {

using Step = steps::REGRAFT_STEP;

}  // namespace regraft::kernels::attention::fast::inline REGRAFT_STEP
