// Adds the caller's mask to a warp's 16 rows of scores, on NVIDIA. Each warp fetches its own part
// into its own piece of shared memory, so a kernel needs no more barriers than it has without a
// mask.
//
// The bias is added, not selected by, so a NaN behind the mask gets through. The passes look for it
// in their results, and then work those out again the slow way.
#pragma once

#include "attention/tiled/mask.hpp"
#include "attention/tiled/passes.hpp"
#include "attention/tiled/shared_tile.hpp"
#include "portability/packet.hpp"

namespace regraft::kernels::attention::fast {

// All lanes call together: start(), then await() or finish_fills(), then apply(). A lane has
// Batch loads in flight on the route of single elements, and needs registers for them.
template <typename T, RowsAre Rows, int Columns, int Batch = 8>
class MaskStrip {
  static constexpr bool kTransposed = Rows == RowsAre::kKeys;
  static constexpr int kQueries = kTransposed ? Columns : kWarpRows;
  static constexpr int kKeys = kTransposed ? kWarpRows : Columns;
  static constexpr int kPitch = 2 * Columns + 16;  // Puts eight rows in different banks.

 public:
  struct Storage {
    Packet chunks[(kTransposed ? 2 * Columns * kWarpRows : kPitch * kWarpRows) / sizeof(Packet)];
  };

  REGRAFT_DEVICE void start(const Mask& mask, MaskRoute route, const MaskWindow& window,
                            Storage& storage) {
    sync_warp();
    if (route == MaskRoute::kByKey) {
      load_mask_bits(
          mask.kind, bits_, [&](int i) { return window.element(mask, 0, own_key(i)); },
          [&](int i) { return window.has(0, own_key(i)); });
    } else if (route == MaskRoute::kChunks) {
      start_chunks(mask, window, shared_address(&storage));
    }
  }

  static REGRAFT_DEVICE void await() {
    finish_async_copies();
    sync_warp();
  }

  // scores = scores * scale + bias. `window()` gives what start() got. Scores outside the window
  // are for the caller to hide.
  template <typename Window>
  REGRAFT_DEVICE void apply(Accumulator<Columns>& scores, const Problem& problem, MaskRoute route,
                            Window window, Storage& storage) const {
    auto* const bytes = reinterpret_cast<std::uint8_t*>(&storage);
    if (route == MaskRoute::kByKey) {
      add_by_key(scores, problem, reinterpret_cast<float*>(bytes));
    } else if (route == MaskRoute::kElements) {
      add_elements(scores, problem, window(), bytes);
    } else if (problem.mask.kind == MaskKind::kBoolean) {
      select_by_chunks(scores, problem.scale, bytes);
    } else {
      add_chunks(scores, problem.scale, shared_address(bytes));
    }
  }

 private:
  static constexpr int kOwnKeys = kTransposed ? 2 : Columns / kLanes;

  static REGRAFT_DEVICE int own_key(int i) {
    return kTransposed ? lane_row(i) : i * kLanes + lane_index();
  }

  static REGRAFT_DEVICE int chunk_offset(int query, int chunk) {
    return kTransposed ? (chunk * Columns + query) * 16 : query * kPitch + chunk * 16;
  }

  static REGRAFT_DEVICE void start_chunks(const Mask& mask, const MaskWindow& window,
                                          std::uint32_t storage) {
    constexpr int kWideChunks = kKeys / kChunkColumns;  // In a row of 16-bit elements.
    static_assert(kLanes % kWideChunks == 0 && kQueries % (2 * kLanes / kWideChunks) == 0);
    const int narrow = mask.kind == MaskKind::kBoolean ? 1 : 0;
    const int lane = unhoisted(lane_index()) << narrow;
    const int at_once = kLanes / kWideChunks << narrow;
    const int first_query = lane / kWideChunks;
    const int chunk = lane % kWideChunks >> narrow;
    const int size = max(0, min(16, (2 * min(window.keys, kKeys) >> narrow) - chunk * 16));
    const char* from = window.element(mask, first_query, 0) + chunk * 16;
    const std::int64_t step = mask.rows.row_stride * (2 * kLanes / kWideChunks);
#pragma unroll
    for (int i = 0; i < kQueries * kWideChunks / kLanes; ++i, from += step) {
      if (2 * i == kQueries * kWideChunks / kLanes && narrow != 0) break;
      const int query = first_query + i * at_once;
      start_async_copy(storage + chunk_offset(query, chunk), from,
                       query < window.queries ? size : 0);
    }
  }

  static REGRAFT_DEVICE void add_chunks(Accumulator<Columns>& scores, float scale,
                                        std::uint32_t storage) {
    const int lane = lane_index();
#pragma unroll
    for (int block = 0; block < Columns / 16; ++block) {
      const Fragment biases =
          kTransposed
              ? load_block_transposed(
                    storage + chunk_offset(16 * block + lane / 16 * 8 + lane % 8, lane / 8 % 2))
              : load_block(storage + chunk_offset(lane % 16, 2 * block + lane / 16));
      const Unpacked<T> wide = unpack<T>(bits_as<Packet>(biases));
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        scores.at[8 * block + i] = fmaf(scores.at[8 * block + i], scale, wide.at[i]);
      }
    }
  }

  static REGRAFT_DEVICE void select_by_chunks(Accumulator<Columns>& scores, float scale,
                                              const std::uint8_t* storage) {
    const auto offset = [](int row, int column) {
      return kTransposed ? chunk_offset(column, 0) + row : chunk_offset(row, 0) + column;
    };
    const std::uint8_t* const own = storage + offset(lane_row(0), lane_column());
#pragma unroll
    for (int i = 0; i < scores.kSize; ++i) {
      const bool seen = own[offset(8 * half_of(i), column_step(i))] != 0;
      scores.at[i] = seen ? scores.at[i] * scale : -INFINITY;
    }
  }

  REGRAFT_DEVICE void add_by_key(Accumulator<Columns>& scores, const Problem& problem,
                                 float* storage) const {
    float biases[kOwnKeys];
#pragma unroll
    for (int i = 0; i < kOwnKeys; ++i) {
      biases[i] = bias_of<T>(problem.mask.kind, bits_[i]);
      if constexpr (!kTransposed) storage[own_key(i)] = biases[i];
    }
    sync_warp();
#pragma unroll
    for (int i = 0; i < scores.kSize; i += 2) {
      Vector<float, 2> pair;
      if constexpr (kTransposed) {
        pair = {{biases[half_of(i)], biases[half_of(i)]}};
      } else {
        pair = *reinterpret_cast<const Vector<float, 2>*>(storage + column_step(i) + lane_column());
      }
      scores.at[i] = fmaf(scores.at[i], problem.scale, pair.at[0]);
      scores.at[i + 1] = fmaf(scores.at[i + 1], problem.scale, pair.at[1]);
    }
  }

  // Where the storage holds a bias as a float. It has room for half of the columns.
  static REGRAFT_DEVICE int float_offset(int row, int column) {
    if constexpr (kTransposed) return ((column * kWarpRows + row) ^ (column / 2 % 4 * 8)) * 4;
    return row * kPitch + column * 4;
  }

  // Lanes run along the keys, and each takes a batch of queries at a time.
  static REGRAFT_DEVICE void stage_half(const Mask& mask, const MaskWindow& window, int part,
                                        std::uint8_t* storage) {
    constexpr int kHalf = Columns / 2;
    constexpr int kDown = kTransposed ? kHalf : kWarpRows;
    constexpr int kAcross = kTransposed ? kWarpRows : kHalf;
    const std::int64_t step = mask.rows.row_stride * element_bytes(mask.kind);
#pragma unroll 1
    for (unsigned at = unhoisted(lane_index()); at < kAcross * kDown / Batch; at += kLanes) {
      const int query = at / kAcross * Batch;
      const int key = at % kAcross;
      const int mask_query = query + (kTransposed ? part * kHalf : 0);
      const int mask_key = key + (kTransposed ? 0 : part * kHalf);
      const int present = mask_key < window.keys ? window.queries - mask_query : 0;
      const char* const from = window.element(mask, mask_query, mask_key);
      std::uint32_t bits[Batch];
      load_mask_bits(
          mask.kind, bits, [&](int i) { return from + i * step; },
          [&](int i) { return i < present; });
#pragma unroll
      for (int i = 0; i < Batch; ++i) {
        const int offset =
            kTransposed ? float_offset(key, query + i) : float_offset(query + i, key);
        *reinterpret_cast<float*>(storage + offset) = bias_of<T>(mask.kind, bits[i]);
      }
    }
  }

  template <int Part>
  static REGRAFT_DEVICE void add_half(Accumulator<Columns>& scores, float scale,
                                      const std::uint8_t* storage) {
    constexpr int kCount = Accumulator<Columns>::kSize / 2;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const int offset =
          float_offset(lane_row(half_of(i)), lane_column() + i % 2) + float_offset(0, i / 4 * 8);
      float& score = scores.at[Part * kCount + i];
      score = fmaf(score, scale, *reinterpret_cast<const float*>(storage + offset));
    }
  }

  static REGRAFT_DEVICE void add_elements(Accumulator<Columns>& scores, const Problem& problem,
                                          const MaskWindow& window, std::uint8_t* storage) {
#pragma unroll 1
    for (int part = 0; part < 2; ++part) {
      stage_half(problem.mask, window, part, storage);
      sync_warp();
      if (part == 0) {
        add_half<0>(scores, problem.scale, storage);
      } else {
        add_half<1>(scores, problem.scale, storage);
      }
      sync_warp();
    }
  }

  std::uint32_t bits_[kOwnKeys];
};

// With the default batch, for kernels that take their strip as a template.
template <typename T, RowsAre Rows, int Columns>
using PlainMaskStrip = MaskStrip<T, Rows, Columns>;

}  // namespace regraft::kernels::attention::fast
