// What the three fp32 kernels share. A block owns 64 rows, 16 for each warp, and walks along the
// other side 32 rows at a time. Of the two tensors it walks, one loads while the other is in use.
//
// Above head size 128 a block has a second set of warps for the second half of the columns, and the
// two add up their dot products.
#pragma once

#include "attention/cuda/split_tf32.hpp"
#include "attention/tiled/mask.hpp"
#include "attention/tiled/tile_grid.hpp"
#include "runtime/launch_shape.hpp"

namespace regraft::kernels::attention::fast {

using FloatScores = Accumulator<kFloatDepth>;

// Owned is how many tensors have rows that stay in shared memory.
template <int Owned>
class FloatBlock {
  static constexpr int kWarps = FloatTile<kFloatDepth>::kFillWarps;
  static constexpr int kHalfThreads = kWarps * kLanes;

 public:
  static constexpr int kRows = kWarps * kWarpRows;
  static constexpr int kMaxThreads = 2 * kHalfThreads;
  using Grid = TileGrid<kRows>;

  struct Tiles {
    FloatTile<kRows> owned[Owned];
    FloatTile<kFloatDepth> early, late;  // In the order in which a step needs them.
  };

  struct Memory {
    Tiles halves[2];
    float4 exchange[FloatScores::kSize / 4][kMaxThreads];
  };

  [[nodiscard]] static LaunchShape shape(const Problem& problem, const Side& owned) {
    const bool wide = max(problem.head_size, problem.value_size) > kFloatColumns;
    return {{Grid::blocks(problem, owned)},
            {wide ? kMaxThreads : kHalfThreads},
            wide ? sizeof(Memory) : sizeof(Tiles)};
  }

  REGRAFT_DEVICE explicit FloatBlock(const Tile& tile)
      : batch_(tile.sequence.batch),
        half_(warp_index() / kWarps),
        warp_row_(warp_index() % kWarps * kWarpRows) {}

  [[nodiscard]] REGRAFT_DEVICE bool is_first_half() const { return half_ == 0; }
  [[nodiscard]] REGRAFT_DEVICE int warp_row() const { return warp_row_; }
  [[nodiscard]] REGRAFT_DEVICE Tiles& tiles() const {
    return shared_layout<Memory>().halves[half_];
  }

  // This half's share of a row of `size` columns. It may be less than none.
  [[nodiscard]] REGRAFT_DEVICE int columns(int size) const {
    return min(size - half_ * kFloatColumns, kFloatColumns);
  }

  [[nodiscard]] REGRAFT_DEVICE GlobalRows<float> rows(const Operand& operand, int size, int head,
                                                      Span span, int first) const {
    return GlobalRows<float>::of(operand, size, batch_, head, span)
        .from_row(first)
        .from_column(half_ * kFloatColumns);
  }

  // Of the warp's rows of an owned tile with `walked`. All threads call, with a barrier between two
  // calls. A warp with nothing to do gives a `size` of 0.
  template <bool Swapped = false>
  [[nodiscard]] REGRAFT_DEVICE FloatScores dots(int owned, const FloatTile<kFloatDepth>& walked,
                                                int size) const {
    FloatScores sums = dot_rows<Swapped>(tiles().owned[owned], warp_row_, walked, columns(size));
    if (blockDim.x == kHalfThreads) return sums;
    auto& exchange = shared_layout<Memory>().exchange;
#pragma unroll
    for (int i = 0; i < sums.kSize; i += 4) {
      exchange[i / 4][threadIdx.x] = {sums.at[i], sums.at[i + 1], sums.at[i + 2], sums.at[i + 3]};
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < sums.kSize; i += 4) {
      const float4 other = exchange[i / 4][threadIdx.x ^ kHalfThreads];
      sums.at[i] += other.x;
      sums.at[i + 1] += other.y;
      sums.at[i + 2] += other.z;
      sums.at[i + 3] += other.w;
    }
    return sums;
  }

 private:
  int batch_;
  int half_;
  int warp_row_;
};

// Dot products become scores: scaled, and with the caller's mask from `query` and `key` on. If
// Transposed, their rows are keys.
template <bool Transposed>
REGRAFT_DEVICE void scale_and_mask(FloatScores& scores, const Problem& problem,
                                   const Sequence& sequence, int head, int query, int key) {
  const Mask& mask = problem.mask;
  if (mask.kind == MaskKind::kNone) {
#pragma unroll
    for (float& score : scores.at) score = __fmul_rn(score, problem.scale);
    return;
  }
  const MaskWindow window =
      MaskWindow::of(problem, sequence, head, query + (Transposed ? lane_column() : lane_row(0)),
                     key + (Transposed ? lane_row(0) : lane_column()));
  const auto query_of = [](int i) { return Transposed ? column_step(i) : 8 * half_of(i); };
  const auto key_of = [](int i) { return Transposed ? 8 * half_of(i) : column_step(i); };
  std::uint32_t bits[FloatScores::kSize];
  const auto element = [&](int i) { return window.element(mask, query_of(i), key_of(i)); };
  const auto exists = [&](int i) { return window.has(query_of(i), key_of(i)); };
  if (mask.kind == MaskKind::kBoolean) {
    load_each<std::uint8_t>(bits, element, exists);
  } else {
    load_each<std::uint32_t>(bits, element, exists);
  }
#pragma unroll
  for (int i = 0; i < scores.kSize; ++i) {
    const float bias = bias_of<float>(mask.kind, bits[i]);
    scores.at[i] = bias == -INFINITY ? bias : fmaf(scores.at[i], problem.scale, bias);
  }
}

}  // namespace regraft::kernels::attention::fast
