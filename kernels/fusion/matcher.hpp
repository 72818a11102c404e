// Recognises attention in a graph.
#pragma once

#include <optional>
#include <span>

#include "fusion/node.hpp"

namespace regraft::kernels::fusion {

// The arguments of attention_forward(), all with the result's batch and heads.
struct AttentionMatch {
  View q, k, v;
  std::optional<View> mask;
  float scale = 1;
};

// `root` is a matmul whose left operand is a softmax, and `uses` counts the readers of each node.
// Returns a call that computes the same value, or the reason why there is none.
Result<AttentionMatch> match_attention(std::span<const Node> nodes, std::span<const int> uses,
                                       int root);

}  // namespace regraft::kernels::fusion
