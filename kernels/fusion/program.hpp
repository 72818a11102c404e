// A compiled graph: the kernels to run, in order, and where each value lies. Making one is pure.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "fusion/matcher.hpp"
#include "fusion/node.hpp"

namespace regraft::kernels::fusion {

// Computes one node: by the attention kernel if there is a match, else by the node's own operation.
struct Step {
  int node = kNoNode;
  std::optional<AttentionMatch> attention;
  std::size_t offset = 0;  // In the workspace. The last step writes the output instead.
};

struct Program {
  std::vector<Node> nodes;
  std::vector<int> inputs;
  std::vector<Step> steps;
  std::vector<std::string> declined;
  std::size_t workspace_bytes = 0;
};

// `result` is neither an input nor a permute.
[[nodiscard]] Program make_program(const std::vector<Node>& nodes, int result, Fusion fusion);

}  // namespace regraft::kernels::fusion
