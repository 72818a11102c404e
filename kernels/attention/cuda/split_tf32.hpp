// Products of fp32 matrices on tensor cores, which multiply only 11 bits. Each number is split into
// two such parts, and three products of parts leave an error of about 2^-22.
//
// Tensor cores also round their sums towards zero, an error that does not average out. So they sum
// only 32 positions, and ordinary additions do the rest. The two small products have a sum of their
// own, since adding them to the large one would round that three times as often.
#pragma once

#include "attention/tiled/thread_copy.hpp"

namespace regraft::kernels::attention::fast {

inline constexpr int kFloatColumns = 128;  // Of a tile.
inline constexpr int kFloatDepth = 32;     // What the tensor cores sum.

// Whether every row starts at a multiple of 16 bytes.
REGRAFT_DEVICE bool is_aligned(const GlobalRows<float>& rows) {
  return (reinterpret_cast<std::uintptr_t>(rows.first) / sizeof(float) | rows.stride) % 4 == 0;
}

// In shared memory. The order of a row's chunks keeps both products free of bank conflicts.
template <int Rows>
class FloatTile {
 public:
  static constexpr int kFillWarps = 4;

  [[nodiscard]] REGRAFT_DEVICE const float4& chunk(int row, int index) const {
    return chunks_[row][index ^ (row & 6) ^ (row & 1) << 2];
  }

  // With zeros where the source has ended. kFillWarps consecutive warps call.
  REGRAFT_DEVICE void start_fill(GlobalRows<float> source) {
    const int row = static_cast<int>(threadIdx.x / kLanes % kFillWarps);
    const int bytes = 4 * max(0, min(4, source.columns - 4 * lane_index()));
    const float* from = source.first + row * source.stride + 4 * lane_index();
    if (is_aligned(source)) {
#pragma unroll 8
      for (int done = 0; done < Rows; done += kFillWarps, from += kFillWarps * source.stride) {
        start_async_copy(
            shared_address(&chunk(row + done % 8, lane_index()) + done / 8 * 8 * kLanes), from,
            row + done < source.rows ? bytes : 0);
      }
      return;
    }
#pragma unroll 1
    for (int at = row; at < Rows; at += kFillWarps, from += kFillWarps * source.stride) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(
                         shared_address(&chunk(at, lane_index())) + 4 * i),
                     "l"(from + i), "r"(at < source.rows && 4 * i < bytes ? 4 : 0)
                     : "memory");
      }
    }
  }

 private:
  float4 chunks_[Rows][kFloatColumns / 4];
};

// The tensor cores ignore the last 13 bits of `low`. That of an infinity is NaN.
struct Split {
  std::uint32_t high, low;

  Split() = default;
  REGRAFT_DEVICE explicit Split(float x)
      : high((bits_as<std::uint32_t>(x) + 0x1000) & 0xffffe000),
        low(bits_as<std::uint32_t>(x - bits_as<float>(high))) {}
};

struct SplitFour {
  Split at[4];

  SplitFour() = default;
  REGRAFT_DEVICE explicit SplitFour(float4 x)
      : at{Split(x.x), Split(x.y), Split(x.z), Split(x.w)} {}
};

// Adds a b to four elements of `large` and `small`, for a of 16 x 8 and b of 8 x 8. Swapped gives
// the bits of the transposed product.
template <bool Swapped = false>
REGRAFT_DEVICE void multiply_split(float* large, float* small, const SplitFour& a, Split b_top,
                                   Split b_bottom) {
  const auto multiply = [&](float* d, std::uint32_t Split::* left, std::uint32_t Split::* right) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a.at[0].*left), "r"(a.at[1].*left), "r"(a.at[2].*left), "r"(a.at[3].*left),
          "r"(b_top.*right), "r"(b_bottom.*right));
  };
  if constexpr (Swapped) multiply(small, &Split::high, &Split::low);
  multiply(small, &Split::low, &Split::high);
  if constexpr (!Swapped) multiply(small, &Split::high, &Split::low);
  multiply(large, &Split::high, &Split::high);
}

// The dot products of 16 rows of `a` with the rows of `b`, over their first `columns`. The order of
// a sum is free, so a lane takes four adjacent columns for two instructions.
template <bool Swapped, int Rows>
REGRAFT_DEVICE Accumulator<kFloatDepth> dot_rows(const FloatTile<Rows>& a, int first_row,
                                                 const FloatTile<kFloatDepth>& b, int columns) {
  Accumulator<kFloatDepth> dots{};
  Accumulator<kFloatDepth> small{};
#pragma unroll 1
  for (int first = 0; 4 * first < columns; first += kFloatDepth / 4) {
    Accumulator<kFloatDepth> part{};
#pragma unroll
    for (int step = 0; step < 2; ++step) {
      const int index = step * Step::kRowLanes + lane_in_row();
      const float4* const own = &a.chunk(lane_row(0), index) + first_row * kLanes + first;
      const float4 upper = own[0];
      const float4 lower = own[8 * kLanes];
      const SplitFour front({upper.x, lower.x, upper.y, lower.y});
      const SplitFour back({upper.z, lower.z, upper.w, lower.w});
#pragma unroll
      for (int i = 0; i < part.kSize; i += 4) {
        const SplitFour right((&b.chunk(lane_row(0), index))[2 * i * kLanes + first]);
        multiply_split<Swapped>(part.at + i, small.at + i, front, right.at[0], right.at[1]);
        multiply_split<Swapped>(part.at + i, small.at + i, back, right.at[2], right.at[3]);
      }
    }
#pragma unroll
    for (int i = 0; i < part.kSize; ++i) dots.at[i] += part.at[i];
  }
#pragma unroll
  for (int i = 0; i < small.kSize; ++i) dots.at[i] += small.at[i];
  return dots;
}

// Weighted sums of a tile's rows. A lane has its usual two rows, but eight adjacent columns of 32.
struct RowSums : Accumulator<kFloatColumns> {
  // Adds `weights` times the first `columns` of `b`.
  REGRAFT_DEVICE void add(const Accumulator<kFloatDepth>& weights, const FloatTile<kFloatDepth>& b,
                          int columns) {
    SplitFour left[kFloatDepth / 8];
#pragma unroll
    for (int i = 0; i < weights.kSize; i += 4) {
      const float* const w = weights.at + i;
      left[i / 4] = SplitFour({w[0], w[2], w[1], w[3]});
    }
#pragma unroll
    for (int first = 0; first < kFloatColumns; first += 32) {
      if (first >= columns) break;
      float large[16] = {};
      float small[16] = {};
#pragma unroll
      for (int step = 0; step < kFloatDepth / 8; ++step) {
        const int offset = 8 * step * kLanes + first / 4;
        const SplitFour top((&b.chunk(lane_column(), lane_row(0)))[offset]);
        const SplitFour bottom((&b.chunk(lane_column() + 1, lane_row(0)))[offset]);
#pragma unroll
        for (int j = 0; j < 4; ++j)
          multiply_split(large + 4 * j, small + 4 * j, left[step], top.at[j], bottom.at[j]);
      }
#pragma unroll
      for (int i = 0; i < 16; ++i) at[first / 2 + i] += large[i] + small[i];
    }
  }

  REGRAFT_DEVICE void store(GlobalRows<float> target) {
    for_each_four(target, [&](const float* own, float* to, int count) {
      if (is_aligned(target) && count >= 4) {
        *reinterpret_cast<float4*>(to) = {own[0], own[4], own[8], own[12]};
        return;
      }
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        if (j < count) to[j] = own[4 * j];
      }
    });
  }

  // Adds what store() left in `target`.
  REGRAFT_DEVICE void add_stored(GlobalRows<float> target) {
    for_each_four(target, [](float* own, const float* from, int count) {
#pragma unroll
      for (int j = 0; j < 4; ++j) own[4 * j] += j < count ? from[j] : 0;
    });
  }

 private:
  // Calls function(own, place, count) for adjacent columns, which are own[0], own[4], own[8] and
  // own[12]. `count` is how many columns `target` has from `place` on.
  template <typename Function>
  REGRAFT_DEVICE void for_each_four(const GlobalRows<float>& target, Function function) {
#pragma unroll
    for (int i = 0; i < kSize / 4; ++i) {
      const int row = lane_row(half_of(i));
      const int column = i / 4 * 32 + 4 * (lane_column() + i % 2);
      function(at + i / 4 * 16 + i % 4, target.first + row * target.stride + column,
               row < target.rows ? target.columns - column : 0);
    }
  }
};

}  // namespace regraft::kernels::attention::fast
