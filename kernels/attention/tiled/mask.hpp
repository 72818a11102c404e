// Reading the caller's mask. Whatever its kind, it yields a bias for the scaled scores.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "attention/tiled/fragment.hpp"
#include "attention/tiled/sequence.hpp"

namespace regraft::kernels::attention::fast::inline REGRAFT_STEP {

REGRAFT_DEVICE int element_bytes(MaskKind kind) {
  return kind == MaskKind::kBoolean ? 1 : kind == MaskKind::kAddElement ? 2 : 4;
}

template <typename Bits, int Count, typename Element, typename Exists>
REGRAFT_DEVICE void load_each(std::uint32_t (&bits)[Count], Element element, Exists exists) {
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    bits[i] = exists(i) ? load_read_only(reinterpret_cast<const Bits*>(element(i))) : 0;
  }
}

// bits[i] becomes what is at element(i), or 0 unless exists(i). All the loads are in flight at
// once, and converting is left to bias_of(), so that other work can go on until then.
template <int Count, typename Element, typename Exists>
REGRAFT_DEVICE void load_mask_bits(MaskKind kind, std::uint32_t (&bits)[Count], Element element,
                                   Exists exists) {
  if (kind == MaskKind::kBoolean) {
    load_each<std::uint8_t>(bits, element, exists);
  } else if (kind == MaskKind::kAddElement) {
    load_each<std::uint16_t>(bits, element, exists);
  } else {
    load_each<std::uint32_t>(bits, element, exists);
  }
}

template <typename T>
REGRAFT_DEVICE float bias_of(MaskKind kind, std::uint32_t bits) {
  float added = bits_as<float>(bits);
  if constexpr (sizeof(T) == 2) {
    if (kind == MaskKind::kAddElement) added = widen(T{static_cast<std::uint16_t>(bits)});
  }
  const float chosen = bits != 0 ? 0 : -INFINITY;
  return kind == MaskKind::kBoolean ? chosen : added;
}

// One head's mask, from some query and key to the end of their sequence.
struct MaskWindow {
  std::int64_t first;  // An index into the mask.
  int queries;
  int keys;

  // `sequence` may have lost its blind queries, which the mask still counts.
  static REGRAFT_DEVICE MaskWindow of(const Problem& problem, const Sequence& sequence, int head,
                                      int query, int key) {
    const Mask& mask = problem.mask;
    const int lost = sequence.diagonal == 0 && problem.causal == Causal::kBottomRight
                         ? sequence.queries.begin - problem.queries.span(sequence.batch).begin
                         : 0;
    return {sequence.batch * mask.rows.batch_stride + head * mask.rows.head_stride +
                (lost + query) * mask.rows.row_stride + key * mask.column_stride,
            sequence.queries.length - query, sequence.keys.length - key};
  }

  [[nodiscard]] REGRAFT_DEVICE const char* element(const Mask& mask, int query, int key) const {
    return static_cast<const char*>(mask.rows.data) +
           (first + query * mask.rows.row_stride + key * mask.column_stride) *
               element_bytes(mask.kind);
  }

  [[nodiscard]] REGRAFT_DEVICE bool has(int query, int key) const {
    return query < queries && key < keys;
  }
};

// What a warp's 16 rows of scores are.
enum class RowsAre { kQueries, kKeys };

// Room for Count strips in a kernel's shared memory, if it takes masks and they need any.
template <typename Strip, int Count, bool Masked,
          bool = Masked && !std::is_empty_v<typename Strip::Storage>>
struct MaskStorage {
  typename Strip::Storage at[Count];

  REGRAFT_DEVICE typename Strip::Storage& operator[](int i) { return at[i]; }
};

template <typename Strip, int Count, bool Masked>
struct MaskStorage<Strip, Count, Masked, false> {
  REGRAFT_DEVICE typename Strip::Storage operator[](int /*i*/) { return {}; }
};

}  // namespace regraft::kernels::attention::fast::inline REGRAFT_STEP
