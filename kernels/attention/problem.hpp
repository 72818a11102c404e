// An attention call after its arguments have been checked: plain data that any kernel can take by
// value, with dense and packed tensors in one form.
#pragma once

#include <cstdint>

#include "portability/qualifiers.hpp"
#include "regraft/attention.hpp"

namespace regraft::kernels::attention {

// The most queries or keys in one sequence. It leaves room for sums of two positions in an int.
inline constexpr int kMaxSequenceLength = (1 << 30) - 1024;

// Rows of unit stride. Strides are in elements, and 0 along an axis of size 1. A packed tensor has
// a batch stride of 0, and its sequences are told apart by Span::begin.
struct Operand {
  void* data = nullptr;
  std::int64_t batch_stride = 0;
  std::int64_t head_stride = 0;
  std::int64_t row_stride = 0;

  // `index` counts from the tensor's first row: add Span::begin to a position in a sequence.
  template <typename T>
  [[nodiscard]] REGRAFT_HOST_DEVICE T* row(int batch, int head, int index) const {
    return static_cast<T*>(data) + (batch * batch_stride + head * head_stride + index * row_stride);
  }
};

enum class MaskKind : std::uint8_t { kNone, kBoolean, kAddElement, kAddFloat };

// Indexed by position in the sequence. Broadcast axes have stride 0.
struct Mask {
  MaskKind kind = MaskKind::kNone;
  Operand rows;
  std::int64_t column_stride = 0;
};

// The rows of one sequence.
struct Span {
  int begin;
  int length;
};

// The query side or the key side of a problem.
struct Side {
  const std::int32_t* cu_seqlens = nullptr;  // Null when dense.
  int heads = 0;
  int max_length = 0;  // Dense: every sequence's length.
  int rows = 0;        // The size of the tensors' row axis: S when dense, T when packed.

  // Offsets are the caller's and unchecked, so they are clamped: the span is always in the tensor.
  [[nodiscard]] REGRAFT_HOST_DEVICE Span span(int batch) const {
    if (cu_seqlens == nullptr) return {0, max_length};
    const int begin = clamp(cu_seqlens[batch], 0, rows);
    const int length = clamp(cu_seqlens[batch + 1], begin, rows) - begin;
    return {begin, length < max_length ? length : max_length};
  }

 private:
  REGRAFT_HOST_DEVICE static int clamp(int value, int low, int high) {
    if (value < low) return low;
    return value > high ? high : value;
  }
};

struct Problem {
  DType dtype = DType::kFloat32;
  Causal causal = Causal::kNone;
  bool packed = false;
  bool deterministic = false;
  int batch = 0;  // The number of sequences.
  Side queries, keys;
  int head_size = 0;   // Of q and k.
  int value_size = 0;  // Of v and out.
  float scale = 1;     // Finite; may be zero or negative.
  Mask mask;
  Operand q, k, v, out;
  Operand lse;  // Rows of one float. Its data is null in a forward pass that does not want it.

  // Query heads for each key head.
  [[nodiscard]] REGRAFT_HOST_DEVICE int group() const { return queries.heads / keys.heads; }

  // Query i of a sequence sees keys j <= i + diagonal; with no causal mask, that is all of them.
  [[nodiscard]] REGRAFT_HOST_DEVICE int diagonal(int query_count, int key_count) const {
    if (causal == Causal::kNone) return key_count;
    return causal == Causal::kTopLeft ? 0 : key_count - query_count;
  }
};

struct BackwardProblem : Problem {
  Operand dout, dq, dk, dv;
  void* workspace = nullptr;  // Aligned to 16 bytes, uninitialised, and as large as was asked for.
};

}  // namespace regraft::kernels::attention
