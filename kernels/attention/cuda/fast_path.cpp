// Which problems run on tensor cores, and on which generation's kernels.
#include "attention/fast_path.hpp"

#include <algorithm>

#include "attention/cuda/tensor_map.hpp"
#include "attention/tiled/choice.hpp"
#include "runtime/launch_shape.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention::fast {
namespace {

template <typename... Operands>
bool are_mappable(const Problem& problem, const Side& side, const Operands&... operands) {
  return (is_mappable(problem, side, operands) && ...);
}

// Code for sm_90a runs on no other chip, earlier or later, and has no PTX for a driver that is told
// to take nothing else. If asking fails, the launch of the other kernels reports why.
bool suits_hopper(const Problem& problem, const DeviceProperties& device) {
  if (device.compute_capability != 90 || (is_masked(problem) && !is_narrow(problem))) return false;
  const Result<int> capability = hopper_capability();
  return capability.ok() && *capability != 0 && can_map_tensors();
}

// Splits each head's keys until the device is full, and further while the parts stay long, so that
// the last blocks to run leave little of it idle.
Status split_and_decode(const Call& call, const Problem& problem) {
  const Result<int> capability = mma_kernels().capability();
  if (!capability.ok()) return in_operation(call.operation, capability.status());
  const bool clusters =
      std::min(*capability, call.device.compute_capability) >= kClusterCapability &&
      call.device.max_blocks_per_cluster > 1;
  const std::int64_t rows = std::int64_t{problem.queries.max_length} * problem.group();
  const std::int64_t tiles = (rows + 15) / 16 * problem.keys.heads * problem.batch;
  const std::int64_t resident = std::int64_t{2} * call.device.multiprocessors;
  int splits = 1;
  for (; clusters && splits < kMaxClusterBlocks; splits *= 2) {
    const int keys_after = problem.keys.max_length / (2 * splits);
    const bool fills = 2 * tiles * splits <= resident && keys_after >= 256;
    const bool evens = tiles * splits < 4 * resident && keys_after >= 2048;
    if (!fills && !evens) break;
  }
  return decode(call, problem, splits);
}

bool is_decoding(const Problem& problem, const DeviceProperties& device) {
  return problem.queries.max_length <= 16 && problem.keys.max_length >= 64 &&
         has_room_for_any_kernel(problem, device);
}

}  // namespace

std::vector<AttentionPath> paths_of(const DeviceProperties& device) {
  const Result<bool> loadable = is_loadable();
  if (!has_tensor_cores(device) || (loadable.ok() && !*loadable)) return {};
  if (!suits_hopper({}, device)) return {{"mma", device}};
  DeviceProperties ampere = device;
  ampere.compute_capability = 80;
  return {{"hopper", device}, {"mma", ampere}};
}

bool accepts_forward(const Problem& problem, const DeviceProperties& device) {
  return tiles_forward(problem, device);
}

bool accepts_backward(const BackwardProblem& problem, const DeviceProperties& device) {
  return tiles_backward(problem, device);
}

Result<bool> is_loadable() {
  const Result<int> capability = mma_kernels().capability();
  if (!capability.ok()) return capability.status();
  return *capability != 0;
}

std::size_t workspace_bytes(const BackwardProblem& problem, const DeviceProperties& device) {
  return tiled_workspace_bytes(problem, device);
}

Status forward(const char* operation, const Problem& problem, const DeviceProperties& device,
               Stream stream) {
  const Call call{operation, device, stream};
  if (is_decoding(problem, device)) return split_and_decode(call, problem);
  const bool hopper = suits_hopper(problem, device) &&
                      are_mappable(problem, problem.queries, problem.q, problem.out) &&
                      are_mappable(problem, problem.keys, problem.k, problem.v);
  return hopper ? hopper_forward(call, problem) : mma_kernels().forward(call, problem);
}

Status backward(const char* operation, const BackwardProblem& problem,
                const DeviceProperties& device, Stream stream) {
  const Call call{operation, device, stream};
  const bool hopper =
      suits_hopper(problem, device) && fits_192_by_128(problem) &&
      are_mappable(problem, problem.queries, problem.q, problem.dout) &&
      are_mappable(problem, problem.keys, problem.k, problem.v, problem.dk, problem.dv);
  TiledKernels kernels = mma_kernels();
  if (!hopper) return run_tiled_backward(kernels, call, problem);
  kernels.backward = hopper_backward;
  kernels.query_gradient = hopper_query_gradient;
  return run_tiled_backward(kernels, call, problem, SumRun::kHopper);
}

}  // namespace regraft::kernels::attention::fast
