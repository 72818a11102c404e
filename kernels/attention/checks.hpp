// Turns the arguments of an attention call into a Problem, or says what is wrong with them. Pure:
// nothing here touches the device. `sequences` is null for dense tensors, whose Rank is 4.
#pragma once

#include <cstddef>
#include <cstdint>

#include "attention/problem.hpp"
#include "regraft/attention.hpp"

namespace regraft::kernels::attention {

// A workspace is sized, and a fusion planned, before there are tensors to point to.
enum class Pointers : std::uint8_t { kCheck, kIgnore };

template <std::size_t Rank>
Status check_forward(const AttentionForwardTensors<Rank>& tensors, const Sequences* sequences,
                     const AttentionOptions& options, Pointers pointers, Problem& problem);

// Leaves the workspace to the caller.
template <std::size_t Rank>
Status check_backward(const AttentionBackwardTensors<Rank>& tensors, const Sequences* sequences,
                      const AttentionOptions& options, Pointers pointers, BackwardProblem& problem);

// What can be said of `sequences` without reading the offsets.
Status check_sequence_bounds(const Sequences& sequences, std::int64_t total_q, std::int64_t total_k,
                             Pointers pointers);

}  // namespace regraft::kernels::attention
