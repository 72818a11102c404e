// Scaled dot-product attention, softmax(scale * q k^T + mask) v, and its gradients, in memory
// linear in the sequence length. Every call checks its arguments before it launches anything,
// reports its own launch failures, and returns without waiting for the device. All are thread-safe.
//
//                  dense             packed (variable lengths)
//   q, dq          [B, Hq, Sq, D]    [Tq, Hq, D]
//   k, dk          [B, Hk, Sk, D]    [Tk, Hk, D]
//   v, dv          [B, Hk, Sk, Dv]   [Tk, Hk, Dv]
//   out, dout      [B, Hq, Sq, Dv]   [Tq, Hq, Dv]
//   lse            [B, Hq, Sq]       [Hq, Tq]
//
// `lse` is fp32; the others share one of fp16, bf16 and fp32. The last axis has stride 1 and the
// others any stride from 0 up, so [B, S, H, D] storage is a matter of strides. An output overlaps
// neither itself nor another tensor. Query head h reads key head h / (Hq / Hk).
//
// `lse` is the natural logarithm of each row's sum of exponentials. A query that sees no key has
// zeros for `out` and `dq`, and +infinity for `lse`; a key that no query sees has zero gradients.
// What a mask hides from a query has no effect on it, even a NaN or an infinity.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "regraft/status.hpp"
#include "regraft/stream.hpp"
#include "regraft/tensor.hpp"

namespace regraft::kernels {

inline constexpr int kMaxAttentionHeadSize = 256;

// The two alignments differ only where a sequence has unequal numbers of queries and keys.
enum class Causal : std::uint8_t {
  kNone,
  kTopLeft,      // Query i sees keys j <= i, as PyTorch's `is_causal`.
  kBottomRight,  // Query i sees keys j <= i + Sk - Sq, as FlashAttention.
};

struct AttentionOptions {
  std::optional<float> scale{};  // Default: 1 / sqrt(D).
  Causal causal = Causal::kNone;
  // [B, Hq, Sq, Sk] with any strides; an axis of size 1 is broadcast. Packed calls index it by
  // position in the sequence, with max_q and max_k for Sq and Sk. A boolean mask attends where
  // true. One of fp32 or of q's type is added to the scaled scores, and -infinity hides the key.
  std::optional<InputTensor<4>> mask{};
  // Tuned backward kernels may sum dq in any order. This asks for the same bits on every run.
  bool deterministic = false;
};

// Rank is 4 for dense tensors and 3 for packed ones.
template <std::size_t Rank>
struct AttentionForwardTensors {
  InputTensor<Rank> q, k, v;
  OutputTensor<Rank> out;
  std::optional<OutputTensor<Rank - 1>> lse{};  // Needed only for a backward pass.
};

template <std::size_t Rank>
struct AttentionBackwardTensors {
  InputTensor<Rank> q, k, v, out;
  InputTensor<Rank - 1> lse;
  InputTensor<Rank> dout;
  OutputTensor<Rank> dq, dk, dv;  // Overwritten, not added to.
};

// Where each sequence lies in packed tensors: sequence b has rows cu_seqlens[b] to cu_seqlens[b +
// 1].
struct Sequences {
  // In device memory: count + 1 offsets each, which start at 0, never fall, and end at Tq or Tk.
  const std::int32_t* cu_seqlens_q = nullptr;
  const std::int32_t* cu_seqlens_k = nullptr;
  std::int64_t count = 0;
  std::int64_t max_q = 0;  // No sequence has more queries than this,
  std::int64_t max_k = 0;  // or more keys than this.
};

Status attention_forward(const AttentionForwardTensors<4>& tensors,
                         const AttentionOptions& options = {}, Stream stream = {});

Status attention_backward(const AttentionBackwardTensors<4>& tensors, Workspace workspace,
                          const AttentionOptions& options = {}, Stream stream = {});

Status attention_varlen_forward(const AttentionForwardTensors<3>& tensors,
                                const Sequences& sequences, const AttentionOptions& options = {},
                                Stream stream = {});

Status attention_varlen_backward(const AttentionBackwardTensors<3>& tensors,
                                 const Sequences& sequences, Workspace workspace,
                                 const AttentionOptions& options = {}, Stream stream = {});

// The size of the workspace that the backward call with these arguments needs on the current
// device. It does not depend on the pointers, which may still be null.
Result<std::size_t> attention_workspace_bytes(const AttentionBackwardTensors<4>& tensors,
                                              const AttentionOptions& options = {});
Result<std::size_t> attention_workspace_bytes(const AttentionBackwardTensors<3>& tensors,
                                              const Sequences& sequences,
                                              const AttentionOptions& options = {});

// Checks the offsets themselves against packed tensors of `total_q` and `total_k` rows. This copies
// them to the host and waits for the stream, so the calls above do it only in debug mode. Without
// it, bad offsets give wrong values but never an access outside the tensors.
Status check_sequences(const Sequences& sequences, std::int64_t total_q, std::int64_t total_k,
                       Stream stream = {});

}  // namespace regraft::kernels
