// Runs a compiled graph.
#include <algorithm>
#include <utility>

#include "attention/argument.hpp"
#include "fusion/operations.hpp"
#include "fusion/program.hpp"
#include "regraft/attention.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels {
namespace fusion {
namespace {

using attention::Argument;

Status check_declared(const Argument& tensor, const View& declared) {
  if (tensor.dtype != declared.dtype || !std::ranges::equal(tensor.sizes, declared.sizes)) {
    return refuse(tensor, std::string("of ") + name_of(tensor.dtype) + " is not the graph's " +
                              attention::describe(declared.sizes) + " of " +
                              name_of(declared.dtype));
  }
  for (std::size_t axis = 0; axis < 4; ++axis) {
    if (tensor.sizes[axis] == 1 || tensor.strides[axis] == declared.strides[axis]) continue;
    return refuse(tensor, "is not contiguous; give its axes in memory order, and permute them");
  }
  return {};
}

Status check_run(const Program& program, std::span<const InputTensor<4>> inputs,
                 const OutputTensor<4>& output, Workspace workspace) {
  if (inputs.size() != program.inputs.size()) {
    return {StatusCode::kInvalidArgument, "the graph has " + std::to_string(program.inputs.size()) +
                                              " inputs, not " + std::to_string(inputs.size())};
  }
  const Argument out("the output", output);
  REGRAFT_RETURN_IF_FAILED(check_declared(out, program.nodes[program.steps.back().node].view));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::string name = "inputs[" + std::to_string(i) + "]";
    const Argument in(name.c_str(), inputs[i]);
    REGRAFT_RETURN_IF_FAILED(check_declared(in, program.nodes[program.inputs[i]].view));
    REGRAFT_RETURN_IF_FAILED(attention::check_addresses(std::array{&in, &out}));
  }
  return attention::check_workspace(workspace, program.workspace_bytes);
}

// Where each node that stores a value has it, during one run.
struct Addresses {
  std::vector<void*> of_node;

  OutputTensor<4> operator()(const View& view) const { return view.at(of_node[view.owner]); }
};

Status run_fused(const AttentionMatch& match, const View& out, const Addresses& at, Stream stream) {
  AttentionOptions options{.scale = match.scale};
  if (match.mask) options.mask = at(*match.mask);
  return attention_forward({at(match.q), at(match.k), at(match.v), at(out)}, options, stream);
}

Status run_alone(const std::vector<Node>& nodes, const Node& node, const Addresses& at,
                 Stream stream) {
  const View& out = node.view;
  const View& x = nodes[node.first].view;
  if (node.operation == Operation::kMatmul) {
    const View& right = nodes[node.second].view;
    return run_matmul(at(x.batched_like(out)), at(right.batched_like(out)), at(out), stream);
  }
  if (node.operation == Operation::kMask) {
    return run_mask(at(x), at(nodes[node.second].view.broadcast(out.sizes)), at(out), stream);
  }
  if (node.operation == Operation::kScale) return run_scale(at(x), node.factor, at(out), stream);
  std::array<int, 4> axis_last{0, 1, 2, 3};
  std::swap(axis_last[node.axis], axis_last[3]);
  return run_softmax(at(x.permuted(axis_last)), at(out.permuted(axis_last)), stream);
}

}  // namespace
}  // namespace fusion

Plan::Plan(std::shared_ptr<const fusion::Program> program) : program_(std::move(program)) {}

int Plan::fused() const {
  const auto is_fused = [](const fusion::Step& step) { return step.attention.has_value(); };
  return static_cast<int>(std::ranges::count_if(program_->steps, is_fused));
}

const std::vector<std::string>& Plan::declined() const { return program_->declined; }

std::size_t Plan::workspace_bytes() const { return program_->workspace_bytes; }

Status Plan::run(std::span<const InputTensor<4>> inputs, const OutputTensor<4>& output,
                 Workspace workspace, Stream stream) const {
  const fusion::Program& program = *program_;
  REGRAFT_RETURN_IF_FAILED(
      in_operation("Plan::run", fusion::check_run(program, inputs, output, workspace)));
  fusion::Addresses at{std::vector<void*>(program.nodes.size())};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    at.of_node[program.inputs[i]] = const_cast<void*>(inputs[i].data);
  }
  for (const fusion::Step& step : program.steps) {
    const bool is_last = &step == &program.steps.back();
    at.of_node[step.node] =
        is_last ? output.data : static_cast<char*>(workspace.data) + step.offset;
    const fusion::Node& node = program.nodes[step.node];
    REGRAFT_RETURN_IF_FAILED(step.attention ? run_fused(*step.attention, node.view, at, stream)
                                            : run_alone(program.nodes, node, at, stream));
  }
  return {};
}

}  // namespace regraft::kernels
