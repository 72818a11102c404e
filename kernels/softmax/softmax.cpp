#include "regraft/softmax.hpp"

#include <algorithm>

#include "runtime/launch.hpp"
#include "runtime/status_macros.hpp"
#include "softmax/arguments.hpp"
#include "softmax/kernels.hpp"

namespace regraft::kernels {
namespace softmax {
namespace {

template <class Void>
Rows<Void> rows_of(const TensorView<Void, 2>& tensor) {
  return {tensor.data, tensor.strides[0]};
}

template <class Void>
void skip_rows(Rows<Void>& rows, std::int64_t count, DType dtype) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  rows.data = static_cast<Byte*>(rows.data) + count * rows.stride * size_of(dtype);
}

Problem writing(const char* operation, bool logarithmic, const OutputTensor<2>& results) {
  Problem problem;
  problem.operation = operation;
  problem.logarithmic = logarithmic;
  problem.dtype = results.dtype;
  problem.rows = results.sizes[0];
  problem.columns = results.sizes[1];
  problem.results = rows_of(results);
  return problem;
}

Kernel kernel_for(const Problem& problem, const Plan& plan) {
  return problem.direction == Direction::kForward ? forward_kernel_for(problem.dtype, plan.method)
                                                  : backward_kernel_for(problem.dtype, plan.method);
}

// The widest rows want larger clusters than a device guarantees, which a part of a GPU may lack.
Result<Plan> plan_for_loaded_kernels(const Problem& problem, const DeviceProperties& device) {
  const Result<bool> clusters = kernels_have_clusters();
  if (!clusters.ok()) return clusters.status();
  const int guaranteed = *clusters ? device.max_blocks_per_cluster : 1;
  Result<Plan> plan = plan_for(problem, device, guaranteed > 1 ? kMaxClusterBlocks : 1);
  if (!plan.ok() || plan->cluster_blocks <= guaranteed) return plan;
  Problem one_row = problem;
  one_row.rows = 1;
  const Result<bool> fits = can_schedule(reinterpret_cast<void (*)()>(kernel_for(problem, *plan)),
                                         shape_of(one_row, *plan));
  if (!fits.ok()) return fits.status();
  return *fits ? plan : plan_for(problem, device, guaranteed);
}

Status plan_and_run(const Problem& problem, Stream stream) {
  if (problem.rows == 0 || problem.columns == 0) return {};
  const Result<const DeviceProperties*> device = current_device();
  if (!device.ok()) return in_operation(problem.operation, device.status());
  const Result<Plan> plan = plan_for_loaded_kernels(problem, **device);
  if (!plan.ok()) return in_operation(problem.operation, plan.status());
  if (const std::optional<Plan> spread = spread_out(problem, **device, *plan)) {
    Status status = run(problem, *spread, stream);
    if (status.code() != StatusCode::kUnsupported) return status;
  }
  return run(problem, *plan, stream);
}

Status forward(const char* operation, bool logarithmic, const InputTensor<2>& input,
               const OutputTensor<2>& output, Stream stream) {
  REGRAFT_RETURN_IF_FAILED(
      in_operation(operation, check_arguments({{"input", input}}, {"output", output})));
  Problem problem = writing(operation, logarithmic, output);
  problem.values = rows_of(input);
  return plan_and_run(problem, stream);
}

Status backward(const char* operation, bool logarithmic, const InputTensor<2>& output,
                const InputTensor<2>& grad_output, const OutputTensor<2>& grad_input,
                Stream stream) {
  REGRAFT_RETURN_IF_FAILED(
      in_operation(operation, check_arguments({{"output", output}, {"grad_output", grad_output}},
                                              {"grad_input", grad_input})));
  Problem problem = writing(operation, logarithmic, grad_input);
  problem.direction = Direction::kBackward;
  problem.values = rows_of(output);
  problem.gradients = rows_of(grad_output);
  return plan_and_run(problem, stream);
}

}  // namespace

// All of them are compiled for the same targets, so one speaks for the rest.
Result<bool> kernels_have_clusters() {
  const Result<int> capability =
      loaded_capability(forward_kernel_for(DType::kFloat32, Method::kHeld));
  if (!capability.ok()) return capability.status();
  return *capability >= kClusterCapability;
}

Status run(const Problem& problem, const Plan& plan, Stream stream) {
  Problem part = problem;
  for (std::int64_t left = problem.rows;;) {
    part.rows = std::min(left, plan.launch_rows);
    REGRAFT_RETURN_IF_FAILED(launch(part.operation, kernel_for(part, plan), shape_of(part, plan),
                                    stream, part, division_of(part, plan)));
    left -= part.rows;
    if (left == 0) return {};
    skip_rows(part.values, part.rows, part.dtype);
    skip_rows(part.gradients, part.rows, part.dtype);
    skip_rows(part.results, part.rows, part.dtype);
  }
}

}  // namespace softmax

Status softmax_forward(const InputTensor<2>& input, const OutputTensor<2>& output, Stream stream) {
  return softmax::forward("softmax_forward", false, input, output, stream);
}

Status log_softmax_forward(const InputTensor<2>& input, const OutputTensor<2>& output,
                           Stream stream) {
  return softmax::forward("log_softmax_forward", true, input, output, stream);
}

Status softmax_backward(const InputTensor<2>& output, const InputTensor<2>& grad_output,
                        const OutputTensor<2>& grad_input, Stream stream) {
  return softmax::backward("softmax_backward", false, output, grad_output, grad_input, stream);
}

Status log_softmax_backward(const InputTensor<2>& output, const InputTensor<2>& grad_output,
                            const OutputTensor<2>& grad_input, Stream stream) {
  return softmax::backward("log_softmax_backward", true, output, grad_output, grad_input, stream);
}

}  // namespace regraft::kernels
