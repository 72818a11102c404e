// Matrix products by one warp, a Step at a time.
#pragma once

#include <algorithm>

#include "attention/tiled/shared_tile.hpp"

namespace regraft::kernels::attention::fast::inline REGRAFT_STEP {

// The block of a tile at (`row`, `column`) as an operand. Without ldmatrix each lane fetches its
// own elements: together if the sum runs along a row, and else one by one.
template <typename S, bool Left, SumOver Axis, typename TileType>
REGRAFT_DEVICE typename S::Operand load_operand(TileType tile, int row, int column) {
  if constexpr (S::kNvidia) {
    constexpr bool kDown = Left == (Axis == SumOver::kColumns);
    constexpr Quarters kOrder = kDown ? Quarters::kDownFirst : Quarters::kAcrossFirst;
    return load_matrices < Axis == SumOver::kRows > (tile.template block<kOrder>(row, column));
  } else {
    const unsigned line = Left ? lane_index() % 16 : S::right_column(lane_index());
    const unsigned first = S::first_summed(lane_index());
    if constexpr (Axis == SumOver::kColumns) {
      constexpr int kRun = std::min(S::kDepth, kChunkColumns);
      Pairs<kRun / 2> runs[S::kDepth / kRun];
#pragma unroll
      for (int i = 0; i < S::kDepth / kRun; ++i) {
        runs[i] = load_run<Pairs<kRun / 2>>(tile.element(row, column, line, first + i * kRun));
      }
      return bits_as<typename S::Operand>(runs);
    } else {
      const auto at = [&](int i) -> std::uint32_t {
        return *shared_pointer<std::uint16_t>(tile.element(row, column, first + i, line));
      };
      typename S::Operand operand;
#pragma unroll
      for (int i = 0; i < S::kDepth / 2; ++i) operand.pair[i] = at(2 * i) | at(2 * i + 1) << 16;
      return operand;
    }
  }
}

// The operands of a product yield its 16 x 16 blocks. `outer` counts the left operand's rows or the
// right operand's columns, and `step` the summed positions, both in blocks.
template <bool Left, SumOver Axis, typename TileType>
REGRAFT_DEVICE Step::Operand block_of(SharedOperand<Axis, TileType> x, int outer, int step) {
  if constexpr (Axis == SumOver::kColumns) {
    return load_operand<Step, Left, Axis>(x.tile, 16 * outer, 16 * step);
  } else {
    return load_operand<Step, Left, Axis>(x.tile, 16 * step, x.first_column + 16 * outer);
  }
}

template <bool Left, int Depth>
REGRAFT_DEVICE Step::Operand block_of(const Fragments<Depth>* a, int outer, int step) {
  static_assert(Left);
  return Step::as_left(a[outer].at[step]);
}

// d += a b over Depth summed positions, for Strips times 16 rows, which share each load of b.
// `a` is a SharedOperand, or points to each strip's Fragments.
template <typename T, int Depth, int Strips = 1, int N, typename Left, typename Right>
REGRAFT_DEVICE void add_product(Accumulator<N>* d, Left a, Right b) {
#pragma unroll
  for (int step = 0; step < Depth / 16; ++step) {
    Step::Operand left[Strips];
#pragma unroll
    for (int strip = 0; strip < Strips; ++strip) left[strip] = block_of<true>(a, strip, step);
#pragma unroll
    for (int outer = 0; outer < N / 16; ++outer) {
      const Step::Operand right = block_of<false>(b, outer, step);
#pragma unroll
      for (int strip = 0; strip < Strips; ++strip) {
        Step::multiply<T>(d[strip].at + Step::kElements * outer, left[strip], right);
      }
    }
  }
}

}  // namespace regraft::kernels::attention::fast::inline REGRAFT_STEP
