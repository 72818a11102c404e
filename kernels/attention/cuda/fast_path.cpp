// Which problems run on tensor cores, and on which generation's kernels.
#include "attention/fast_path.hpp"

#include "attention/cuda/tensor_map.hpp"
#include "attention/portable.hpp"
#include "attention/tiled/choice.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention::fast {
namespace {

template <typename... Operands>
bool are_mappable(const Problem& problem, const Side& side, const Operands&... operands) {
  return (is_mappable(problem, side, operands) && ...);
}

// Code for sm_90a runs on no other chip, earlier or later, and has no PTX for a driver that is told
// to take nothing else. If asking fails, the launch of the other kernels reports why.
bool runs_hopper_kernels(const DeviceProperties& device) {
  if (device.compute_capability != 90) return false;
  const Result<int> capability = hopper_capability();
  return capability.ok() && *capability != 0 && can_map_tensors();
}

bool suits_hopper_forward(const Problem& problem, const DeviceProperties& device) {
  return runs_hopper_kernels(device) &&
         are_mappable(problem, problem.queries, problem.q, problem.out) &&
         are_mappable(problem, problem.keys, problem.k, problem.v);
}

bool suits_hopper_backward(const BackwardProblem& problem, const DeviceProperties& device) {
  return runs_hopper_kernels(device) &&
         are_mappable(problem, problem.queries, problem.q, problem.dout) &&
         are_mappable(problem, problem.keys, problem.k, problem.v, problem.dk, problem.dv);
}

// Hopper's kernels for the widest heads are deterministic as they are, so asking for that does not
// keep a problem from them.
BackwardProblem as_kernels_see(BackwardProblem problem, const DeviceProperties& device) {
  if (problem.deterministic && !is_narrow(problem) && suits_hopper_backward(problem, device)) {
    problem.deterministic = false;
  }
  return problem;
}

// The fp32 kernels take any alignment and scale. At head size 1 a score is a single product, which
// they would round four times as coarsely as the portable kernels do. `wide_bytes` is the shared
// memory that the pass needs above head size 128.
bool suits_float_kernels(const Problem& problem, const DeviceProperties& device,
                         std::size_t wide_bytes) {
  return problem.dtype == DType::kFloat32 && problem.head_size > 1 && has_tensor_cores(device) &&
         (is_narrow(problem) || device.max_shared_bytes_per_block >= wide_bytes) &&
         is_countable(problem, problem.queries) && is_countable(problem, problem.keys);
}

// Only the decoding kernel splits the keys. So it also takes somewhat more queries, if they have
// many keys and their tiles of 16 would leave half of the device idle.
bool is_decoding(const Problem& problem, const DeviceProperties& device) {
  const int queries = problem.queries.max_length;
  const int keys = problem.keys.max_length;
  const double tiles = 1.0 * problem.batch * problem.queries.heads * queries / 16;
  const bool few = queries <= 128 && keys >= 4096 && 2 * tiles <= device.multiprocessors;
  return (few || (queries <= 16 && keys >= 64)) && has_room_for_any_kernel(problem, device);
}

}  // namespace

std::vector<AttentionPath> paths_of(const DeviceProperties& device) {
  const Result<bool> loadable = is_loadable();
  if (!has_tensor_cores(device) || (loadable.ok() && !*loadable)) return {};
  if (!runs_hopper_kernels(device)) return {{"mma", device}};
  DeviceProperties ampere = device;
  ampere.compute_capability = 80;
  return {{"hopper", device}, {"mma", ampere}};
}

bool accepts_forward(const Problem& problem, const DeviceProperties& device) {
  return suits_float_kernels(problem, device, kLargeSharedBytes) || tiles_forward(problem, device);
}

bool accepts_backward(const BackwardProblem& problem, const DeviceProperties& device) {
  return suits_float_kernels(problem, device, kHopperSharedBytes) ||
         tiles_backward(as_kernels_see(problem, device), device);
}

Result<bool> is_loadable() {
  const Result<int> capability = mma_kernels().capability();
  if (!capability.ok()) return capability.status();
  return *capability != 0;
}

std::size_t workspace_bytes(const BackwardProblem& problem, const DeviceProperties& device) {
  if (suits_float_kernels(problem, device, kHopperSharedBytes)) {
    return kFlagBytes + portable::workspace_bytes(problem);
  }
  return tiled_workspace_bytes(as_kernels_see(problem, device), device);
}

Status forward(const char* operation, const Problem& problem, const DeviceProperties& device,
               Stream stream) {
  const Call call{operation, device, stream};
  if (problem.dtype == DType::kFloat32) return float_forward(call, problem);
  if (is_decoding(problem, device)) return decode(call, problem);
  if (suits_hopper_forward(problem, device)) return hopper_forward(call, problem);
  return mma_kernels().forward(call, problem);
}

Status backward(const char* operation, const BackwardProblem& problem,
                const DeviceProperties& device, Stream stream) {
  const Call call{operation, device, stream};
  if (problem.dtype == DType::kFloat32) {
    REGRAFT_RETURN_IF_FAILED(float_backward(call, problem));
    return redo_if_spoiled(call, problem);
  }
  TiledKernels kernels = mma_kernels();
  if (!suits_hopper_backward(problem, device)) return run_tiled_backward(kernels, call, problem);
  if (!is_narrow(problem)) {
    REGRAFT_RETURN_IF_FAILED(hopper_wide_backward(call, problem));
    return redo_if_spoiled(call, problem);
  }
  kernels.backward = hopper_backward;
  kernels.query_gradient = hopper_query_gradient;
  return run_tiled_backward(kernels, call, problem, SumRun::kHopper);
}

}  // namespace regraft::kernels::attention::fast
