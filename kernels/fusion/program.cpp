#include "fusion/program.hpp"

#include <algorithm>

namespace regraft::kernels::fusion {
namespace {

// Counts only the readers that `result` depends on.
std::vector<int> count_uses(const std::vector<Node>& nodes, int result) {
  std::vector<int> uses(nodes.size());
  uses[result] = 1;
  for (int at = result; at >= 0; --at) {
    for (const int operand : {nodes[at].first, nodes[at].second}) {
      if (uses[at] > 0 && operand != kNoNode) ++uses[operand];
    }
  }
  return uses;
}

std::vector<View> reads_of(const std::vector<Node>& nodes, const Step& step) {
  std::vector<View> reads;
  if (const auto& match = step.attention) {
    reads = {match->q, match->k, match->v};
    if (match->mask) reads.push_back(*match->mask);
    return reads;
  }
  for (const int operand : {nodes[step.node].first, nodes[step.node].second}) {
    if (operand != kNoNode) reads.push_back(nodes[operand].view);
  }
  return reads;
}

// Works back from the result, so that what a fusion swallows is never asked for.
void choose_steps(Program& program, int result, Fusion fusion) {
  const std::vector<Node>& nodes = program.nodes;
  const std::vector<int> uses = count_uses(nodes, result);
  std::vector<std::string> reasons(nodes.size(), "it is not the left operand of a matmul");
  std::vector<bool> needed(nodes.size());
  needed[result] = true;
  for (int at = result; at >= 0; --at) {
    const Node& node = nodes[at];
    if (!needed[at] || node.operation == Operation::kInput) continue;
    Step step{at, {}};
    if (fusion == Fusion::kOn && node.operation == Operation::kSoftmax) {
      program.declined.push_back(label(node, at) + " is not fused: " + reasons[at]);
    } else if (fusion == Fusion::kOn && node.operation == Operation::kMatmul &&
               nodes[node.first].operation == Operation::kSoftmax) {
      const Result<AttentionMatch> match = match_attention(nodes, uses, at);
      if (match.ok()) step.attention = *match;
      if (!match.ok()) reasons[node.first] = match.status().message();
    }
    for (const View& read : reads_of(nodes, step)) needed[read.owner] = true;
    program.steps.push_back(step);
  }
  std::ranges::reverse(program.steps);
  std::ranges::reverse(program.declined);
}

}  // namespace

Program make_program(const std::vector<Node>& nodes, int result, Fusion fusion) {
  Program program;
  program.nodes = nodes;
  for (const Node& node : nodes) {
    if (node.operation == Operation::kInput) program.inputs.push_back(node.view.owner);
  }
  choose_steps(program, result, fusion);
  for (Step& step : std::span(program.steps).first(program.steps.size() - 1)) {
    const View& view = nodes[step.node].view;
    step.offset = program.workspace_bytes;
    program.workspace_bytes += (view.elements() * size_of(view.dtype) + 15) / 16 * 16;
  }
  return program;
}

}  // namespace regraft::kernels::fusion
