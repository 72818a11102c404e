#include "regraft/graph.hpp"

#include <utility>

#include "fusion/node.hpp"
#include "fusion/program.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels {
namespace {

constexpr std::size_t kMaxValues = 4096;

}  // namespace

using fusion::Node;
using fusion::Operation;

Graph::Graph() = default;
Graph::Graph(const Graph& other) = default;
Graph& Graph::operator=(const Graph& other) = default;
Graph::~Graph() = default;

Graph::Value Graph::input(DType dtype, const Sizes4& sizes) {
  return add({.view = {.dtype = dtype, .sizes = sizes}});
}

Graph::Value Graph::permute(Value x, const std::array<int, 4>& axes) {
  return add({.operation = Operation::kPermute, .first = x.index, .axes = axes});
}

Graph::Value Graph::matmul(Value left, Value right) {
  return add({.operation = Operation::kMatmul, .first = left.index, .second = right.index});
}

Graph::Value Graph::scale(Value x, float factor) {
  return add({.operation = Operation::kScale, .first = x.index, .factor = factor});
}

Graph::Value Graph::mask(Value x, Value mask) {
  return add({.operation = Operation::kMask, .first = x.index, .second = mask.index});
}

Graph::Value Graph::softmax(Value x, int axis) {
  return add({.operation = Operation::kSoftmax, .first = x.index, .axis = axis});
}

Result<Sizes4> Graph::sizes_of(Value value) const {
  REGRAFT_RETURN_IF_FAILED(check(value));
  return nodes_[value.index].view.sizes;
}

Result<Plan> Graph::compile(Value result, Fusion fusion) const {
  REGRAFT_RETURN_IF_FAILED(check(result));
  std::vector<Node> nodes = nodes_;
  const Operation last = nodes[result.index].operation;
  if (last == Operation::kInput || last == Operation::kPermute) {
    // Neither writes anything, so the output is a copy.
    Node copy{.operation = Operation::kScale, .first = result.index};
    REGRAFT_RETURN_IF_FAILED(in_operation("the result", fusion::infer(nodes, copy)));
    result.index = copy.view.owner;
    nodes.push_back(copy);
  }
  return Plan(std::make_shared<const fusion::Program>(make_program(nodes, result.index, fusion)));
}

Graph::Value Graph::add(Node node) {
  if (!status_.ok()) return {};
  const auto accept = [&]() -> Status {
    if (nodes_.size() == kMaxValues) return {StatusCode::kInvalidArgument, "over 4096 values"};
    if (node.operation != Operation::kInput) REGRAFT_RETURN_IF_FAILED(check({node.first}));
    if (node.operation == Operation::kMatmul || node.operation == Operation::kMask) {
      REGRAFT_RETURN_IF_FAILED(check({node.second}));
    }
    return infer(nodes_, node);
  };
  status_ = in_operation(label(node, nodes_.size()).c_str(), accept());
  if (!status_.ok()) return {};
  nodes_.push_back(node);
  return {static_cast<int>(nodes_.size() - 1)};
}

Status Graph::check(Value value) const {
  if (!status_.ok()) return status_;
  if (value.index >= 0 && value.index < std::ssize(nodes_)) return {};
  return {StatusCode::kInvalidArgument, "this graph has no value " + std::to_string(value.index)};
}

}  // namespace regraft::kernels
