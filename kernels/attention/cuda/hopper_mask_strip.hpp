// Hopper's kernels for masks come in two kinds, each with half of the routes: code for all of them
// in one main loop slows the common ones by several percent.
#pragma once

#include <cstdint>
#include <type_traits>

#include "attention/tiled/mask_strip.hpp"

namespace regraft::kernels::attention::fast {

// The mask's first element must be aligned, so that no chunk starts before it.
[[nodiscard]] inline MaskRoute hopper_route_of(const Mask& mask) {
  const MaskRoute route = route_of(mask);
  const bool shifts = mask.kind != MaskKind::kAddFloat && mask.column_stride == 1 &&
                      reinterpret_cast<std::uintptr_t>(mask.rows.data) % 16 == 0;
  return route == MaskRoute::kElements && shifts ? MaskRoute::kShifted : route;
}

enum class Masks : std::uint8_t { kNone, kAligned, kUnaligned };

[[nodiscard]] inline bool is_aligned(MaskRoute route) {
  return route == MaskRoute::kByKey || route == MaskRoute::kChunks;
}

template <typename T, RowsAre Rows, int Columns>
struct AlignedMaskStrip : MaskStrip<T, Rows, Columns> {
  using Plain = MaskStrip<T, Rows, Columns>;

  template <typename Window>
  REGRAFT_DEVICE void apply(Accumulator<Columns>& scores, const Problem& problem, MaskRoute route,
                            Window window, typename Plain::Storage& storage) const {
    if (route == MaskRoute::kByKey) {
      Plain::apply(scores, problem, MaskRoute::kByKey, window, storage);
    } else {
      Plain::apply(scores, problem, MaskRoute::kChunks, window, storage);
    }
  }
};

// Takes kElements and kShifted. For the second it copies the aligned chunks that cover each row, so
// a row lies in shared memory as many bytes late as it starts after a multiple of 16.
template <typename T, RowsAre Rows, int Columns, int Batch>
class UnalignedMaskStrip {
  using Plain = MaskStrip<T, Rows, Columns, Batch>;
  static constexpr bool kTransposed = Rows == RowsAre::kKeys;
  static constexpr int kQueries = kTransposed ? Columns : kWarpRows;
  static constexpr int kKeys = kTransposed ? kWarpRows : Columns;
  static constexpr int kQuad = Step::kRowLanes;
  static constexpr int kRowChunks = kKeys / kChunkColumns + 1;
  static constexpr int kPitch = 16 * kRowChunks;

 public:
  union Storage {
    typename Plain::Storage plain;
    uint4 shifted[kQueries][kRowChunks];
  };

  REGRAFT_DEVICE void start(const Mask& mask, MaskRoute route, const MaskWindow& window,
                            Storage& storage) {
    if (route != MaskRoute::kShifted) return;
    __syncwarp();
    // A quad takes a row.
    const int lane = unhoisted(lane_index());
    const int narrow = mask.kind == MaskKind::kBoolean ? 1 : 0;
    const int row_bytes = 2 * min(window.keys, kKeys) >> narrow;
    const std::int64_t step = mask.rows.row_stride * (16 >> narrow);
    const char* row = window.element(mask, lane / kQuad, 0);
    std::uint32_t to = shared_address(&storage) + lane / kQuad * kPitch + lane % kQuad * 16;
#pragma unroll 4
    for (int query = lane / kQuad, i = 0; i < kQueries / 8; ++i) {
      const int shift = low_bits(row);
      const int skipped = lane % kQuad * 16 - shift;
      const int left = query < window.queries && row_bytes > 0 ? row_bytes - skipped : 0;
#pragma unroll
      for (int chunk = 0; chunk < kRowChunks; chunk += kQuad) {
        if (chunk + lane % kQuad > (kRowChunks - 1) >> narrow) continue;
        start_async_copy(to + 16 * chunk, row + skipped + 16 * chunk,
                         max(0, min(16, left - 16 * chunk)));
      }
      query += 8;
      row += step;
      to += 8 * kPitch;
    }
  }

  static REGRAFT_DEVICE void await() { Plain::await(); }

  template <typename Window>
  REGRAFT_DEVICE void apply(Accumulator<Columns>& scores, const Problem& problem, MaskRoute route,
                            Window window, Storage& storage) const {
    if (route != MaskRoute::kShifted) {
      return Plain{}.apply(scores, problem, MaskRoute::kElements, window, storage.plain);
    }
    const Mask& mask = problem.mask;
    const int bytes = mask.kind == MaskKind::kBoolean ? 1 : 2;
    const int lane = unhoisted(lane_index());
    const unsigned first_query = kTransposed ? lane % kQuad * 2 : lane / kQuad;
    const unsigned first_key = kTransposed ? lane / kQuad : lane % kQuad * 2;
    const auto first = static_cast<unsigned>(window().first);
    // The shifts repeat every 16 queries.
    const auto element = [&](int i) {
      const unsigned query = kTransposed ? column_step(i) : 8 * half_of(i);
      const unsigned shift =
          (first + (first_query + query % 16) * static_cast<unsigned>(mask.rows.row_stride)) *
          bytes % 16;
      return reinterpret_cast<const std::uint8_t*>(&storage) +
             (first_query * kPitch + first_key * bytes + shift) + query * kPitch;
    };
    const auto key_of = [](int i) { return kTransposed ? 8 * half_of(i) : column_step(i); };
    if (mask.kind == MaskKind::kBoolean) {
#pragma unroll
      for (int i = 0; i < scores.kSize; ++i) {
        scores.at[i] = element(i)[key_of(i)] != 0 ? scores.at[i] * problem.scale : -INFINITY;
      }
    } else {
#pragma unroll
      for (int i = 0; i < scores.kSize; ++i) {
        const float bias = widen(reinterpret_cast<const T*>(element(i))[key_of(i)]);
        scores.at[i] = fmaf(scores.at[i], problem.scale, bias);
      }
    }
  }

 private:
  static REGRAFT_DEVICE int low_bits(const char* address) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % 16);
  }
};

template <Masks Kind, typename T, RowsAre Rows, int Columns, int Batch = 8>
using HopperMaskStrip =
    std::conditional_t<Kind == Masks::kUnaligned, UnalignedMaskStrip<T, Rows, Columns, Batch>,
                       AlignedMaskStrip<T, Rows, Columns>>;

}  // namespace regraft::kernels::attention::fast
