// Matrix products by one warp, with the mma.sync of sm_80 and later.
#pragma once

#include "attention/tiled/shared_tile.hpp"

namespace regraft::kernels::attention::fast {

// d[0..3] += a b, where b is 16 x 8.
template <typename T>
REGRAFT_DEVICE void multiply_half_block(float* d, const Fragment& a, std::uint32_t b_top,
                                        std::uint32_t b_bottom) {
#define REGRAFT_MMA(TYPE)                                                    \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." TYPE "." TYPE                 \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                       \
      : "r"(a.pair[0]), "r"(a.pair[1]), "r"(a.pair[2]), "r"(a.pair[3]), "r"(b_top), "r"(b_bottom))
  if constexpr (kIsHalf<T>) {
    REGRAFT_MMA("f16");
  } else {
    REGRAFT_MMA("bf16");
  }
#undef REGRAFT_MMA
}

// The operands of a product yield its 16 x 16 blocks. `outer` counts the left operand's rows or the
// right operand's columns, and `step` the summed positions, both in blocks.
template <SumOver Axis, typename TileType>
REGRAFT_DEVICE Fragment left_block(SharedOperand<Axis, TileType> a, int outer, int step) {
  if constexpr (Axis == SumOver::kColumns) {
    return load_block(a.tile.template block<Quarters::kDownFirst>(16 * outer, 16 * step));
  } else {
    return load_block_transposed(
        a.tile.template block<Quarters::kAcrossFirst>(16 * step, a.first_column + 16 * outer));
  }
}

template <int Depth>
REGRAFT_DEVICE Fragment left_block(const Fragments<Depth>* a, int outer, int step) {
  return a[outer].at[step];
}

template <SumOver Axis, typename TileType>
REGRAFT_DEVICE Fragment right_block(SharedOperand<Axis, TileType> b, int outer, int step) {
  if constexpr (Axis == SumOver::kColumns) {
    return load_block(b.tile.template block<Quarters::kAcrossFirst>(16 * outer, 16 * step));
  } else {
    return load_block_transposed(
        b.tile.template block<Quarters::kDownFirst>(16 * step, b.first_column + 16 * outer));
  }
}

// d += a b over Depth summed positions, for Strips times 16 rows, which share each load of b.
// `a` is a SharedOperand, or points to each strip's Fragments.
template <typename T, int Depth, int Strips = 1, int N, typename Left, typename Right>
REGRAFT_DEVICE void add_product(Accumulator<N>* d, Left a, Right b) {
#pragma unroll
  for (int step = 0; step < Depth / 16; ++step) {
    Fragment left[Strips];
#pragma unroll
    for (int strip = 0; strip < Strips; ++strip) left[strip] = left_block(a, strip, step);
#pragma unroll
    for (int outer = 0; outer < N / 16; ++outer) {
      const Fragment right = right_block(b, outer, step);
#pragma unroll
      for (int strip = 0; strip < Strips; ++strip) {
        float* const sums = d[strip].at + 8 * outer;
        multiply_half_block<T>(sums, left[strip], right.pair[0], right.pair[1]);
        multiply_half_block<T>(sums + 4, left[strip], right.pair[2], right.pair[3]);
      }
    }
  }
}

}  // namespace regraft::kernels::attention::fast
