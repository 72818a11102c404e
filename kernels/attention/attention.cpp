// The public entry points: check the arguments, find the device, launch.
#include "regraft/attention.hpp"

#include "attention/argument.hpp"
#include "attention/checks.hpp"
#include "attention/dispatch.hpp"
#include "attention/offsets.hpp"
#include "runtime/backend.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels {
namespace {

using attention::BackwardProblem;
using attention::Pointers;
using attention::Problem;
using Device = Result<const DeviceProperties*>;

// Outside debug mode, or while the stream records a graph, the offsets are not read.
Status check_offsets_if_debugging(const char* operation, const Sequences* sequences,
                                  const Problem& problem, Stream stream) {
  if (sequences == nullptr || !debug_mode()) return {};
  const Result<bool> capturing = backend::is_capturing(stream);
  if (!capturing.ok() || *capturing) return in_operation(operation, capturing.status());
  return attention::check_offsets(operation, *sequences, problem.queries.rows, problem.keys.rows,
                                  stream);
}

template <std::size_t Rank>
Status checked_forward(const char* operation, const AttentionForwardTensors<Rank>& tensors,
                       const Sequences* sequences, const AttentionOptions& options, Stream stream) {
  Problem problem;
  REGRAFT_RETURN_IF_FAILED(in_operation(
      operation, attention::check_forward(tensors, sequences, options, Pointers::kCheck, problem)));
  const Device device = attention::target_device();
  if (!device.ok()) return in_operation(operation, device.status());
  REGRAFT_RETURN_IF_FAILED(check_offsets_if_debugging(operation, sequences, problem, stream));
  return attention::run_forward(operation, problem, **device, stream);
}

template <std::size_t Rank>
Status checked_backward(const char* operation, const AttentionBackwardTensors<Rank>& tensors,
                        const Sequences* sequences, Workspace workspace,
                        const AttentionOptions& options, Stream stream) {
  BackwardProblem problem;
  REGRAFT_RETURN_IF_FAILED(in_operation(
      operation,
      attention::check_backward(tensors, sequences, options, Pointers::kCheck, problem)));
  const Device device = attention::target_device();
  if (!device.ok()) return in_operation(operation, device.status());
  REGRAFT_RETURN_IF_FAILED(in_operation(
      operation,
      attention::check_workspace(workspace, attention::workspace_needed(problem, **device))));
  problem.workspace = workspace.data;
  REGRAFT_RETURN_IF_FAILED(check_offsets_if_debugging(operation, sequences, problem, stream));
  return attention::run_backward(operation, problem, **device, stream);
}

template <std::size_t Rank>
Result<std::size_t> checked_workspace_bytes(const AttentionBackwardTensors<Rank>& tensors,
                                            const Sequences* sequences,
                                            const AttentionOptions& options) {
  constexpr const char* kOperation = "attention_workspace_bytes";
  BackwardProblem problem;
  REGRAFT_RETURN_IF_FAILED(in_operation(
      kOperation,
      attention::check_backward(tensors, sequences, options, Pointers::kIgnore, problem)));
  const Device device = attention::target_device();
  if (!device.ok()) return in_operation(kOperation, device.status());
  return attention::workspace_needed(problem, **device);
}

}  // namespace

Status attention_forward(const AttentionForwardTensors<4>& tensors, const AttentionOptions& options,
                         Stream stream) {
  return checked_forward("attention_forward", tensors, nullptr, options, stream);
}

Status attention_backward(const AttentionBackwardTensors<4>& tensors, Workspace workspace,
                          const AttentionOptions& options, Stream stream) {
  return checked_backward("attention_backward", tensors, nullptr, workspace, options, stream);
}

Status attention_varlen_forward(const AttentionForwardTensors<3>& tensors,
                                const Sequences& sequences, const AttentionOptions& options,
                                Stream stream) {
  return checked_forward("attention_varlen_forward", tensors, &sequences, options, stream);
}

Status attention_varlen_backward(const AttentionBackwardTensors<3>& tensors,
                                 const Sequences& sequences, Workspace workspace,
                                 const AttentionOptions& options, Stream stream) {
  return checked_backward("attention_varlen_backward", tensors, &sequences, workspace, options,
                          stream);
}

Result<std::size_t> attention_workspace_bytes(const AttentionBackwardTensors<4>& tensors,
                                              const AttentionOptions& options) {
  return checked_workspace_bytes(tensors, nullptr, options);
}

Result<std::size_t> attention_workspace_bytes(const AttentionBackwardTensors<3>& tensors,
                                              const Sequences& sequences,
                                              const AttentionOptions& options) {
  return checked_workspace_bytes(tensors, &sequences, options);
}

Status check_sequences(const Sequences& sequences, std::int64_t total_q, std::int64_t total_k,
                       Stream stream) {
  constexpr const char* kOperation = "check_sequences";
  REGRAFT_RETURN_IF_FAILED(in_operation(
      kOperation, attention::check_sequence_bounds(sequences, total_q, total_k, Pointers::kCheck)));
  return attention::check_offsets(kOperation, sequences, total_q, total_k, stream);
}

}  // namespace regraft::kernels
