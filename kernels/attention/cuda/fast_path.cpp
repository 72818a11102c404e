// Which problems run on tensor cores, and on which generation's kernels.
#include "attention/fast_path.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include "attention/cuda/tensor_map.hpp"
#include "attention/portable.hpp"
#include "attention/tiled/passes.hpp"
#include "runtime/launch_shape.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention::fast {
namespace {

constexpr int kChunkBytes = 16;
constexpr int kChunkElements = 8;

bool has_tensor_cores(const DeviceProperties& device) {
  return device.compute_capability >= 80 && device.warp_size == 32 &&
         device.max_shared_bytes_per_block >= kSmallSharedBytes;
}

// The kernels count tiles and slabs in 32 bits.
bool is_countable(const Problem& problem, const Side& side) {
  const double sequences = static_cast<double>(problem.batch) * side.heads;
  const double rows = static_cast<double>(side.rows) * (problem.packed ? side.heads : sequences);
  return sequences * std::ceil(side.max_length / 64.0) < INT_MAX - 65536 &&
         sequences + rows / kSlabRows < INT_MAX - 65536;
}

// Everything but the tensors' places in memory.
bool suits_kernels(const Problem& problem, const DeviceProperties& device) {
  return has_tensor_cores(device) &&
         (problem.dtype == DType::kFloat16 || problem.dtype == DType::kBFloat16) &&
         (problem.head_size | problem.value_size) % kChunkElements == 0 && problem.scale > 1e-30F &&
         problem.scale < 1e30F &&  // Keeps -infinity what it is.
         is_countable(problem, problem.queries) && is_countable(problem, problem.keys);
}

bool has_room_for_any_kernel(const Problem& problem, const DeviceProperties& device) {
  return is_narrow(problem) || device.max_shared_bytes_per_block >= kLargeSharedBytes;
}

bool suits_backward_kernels(const Problem& problem, const DeviceProperties& device) {
  return suits_kernels(problem, device) && has_room_for_any_kernel(problem, device) &&
         (is_narrow(problem) || !problem.deterministic);
}

bool is_in_chunks(const Operand& operand) {
  return reinterpret_cast<std::uintptr_t>(operand.data) % kChunkBytes == 0 &&
         (operand.batch_stride | operand.head_stride | operand.row_stride) % kChunkElements == 0;
}

template <typename... Operands>
bool are_in_chunks(const Operands&... operands) {
  return (is_in_chunks(operands) && ...);
}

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
  const Result<int> capability = ampere_capability();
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

// The portable kernels redo the call if the flag at the start of the workspace asks them to.
Status redo_if_spoiled(const Call& call, BackwardProblem problem) {
  const int* const spoiled = GradientScratch::of(problem).spoiled;
  problem.workspace = static_cast<char*>(problem.workspace) + kChunkBytes;
  return portable::backward(call.operation, problem, call.device, call.stream, spoiled);
}

}  // namespace

MaskRoute route_of(const Mask& mask) {
  const Operand& rows = mask.rows;
  if (rows.row_stride == 0) return MaskRoute::kByKey;
  const std::int64_t elements = mask.kind == MaskKind::kBoolean ? kChunkBytes : kChunkElements;
  const bool in_chunks = mask.kind != MaskKind::kAddFloat && mask.column_stride == 1 &&
                         reinterpret_cast<std::uintptr_t>(rows.data) % kChunkBytes == 0 &&
                         (rows.batch_stride | rows.head_stride | rows.row_stride) % elements == 0;
  return in_chunks ? MaskRoute::kChunks : MaskRoute::kElements;
}

bool accepts_forward(const Problem& problem, const DeviceProperties& device) {
  return suits_kernels(problem, device) &&
         (!is_masked(problem) || has_room_for_any_kernel(problem, device)) &&
         are_in_chunks(problem.q, problem.k, problem.v, problem.out);
}

bool accepts_backward(const BackwardProblem& problem, const DeviceProperties& device) {
  return suits_backward_kernels(problem, device) &&
         are_in_chunks(problem.q, problem.k, problem.v, problem.out, problem.dout, problem.dq,
                       problem.dk, problem.dv);
}

Result<bool> is_loadable() {
  const Result<int> capability = ampere_capability();
  if (!capability.ok()) return capability.status();
  return *capability != 0;
}

std::size_t workspace_bytes(const BackwardProblem& problem, const DeviceProperties& device) {
  if (!suits_backward_kernels(problem, device)) return 0;
  return std::max(GradientScratch::bytes(problem),
                  kChunkBytes + portable::workspace_bytes(problem));
}

Status forward(const char* operation, const Problem& problem, const DeviceProperties& device,
               Stream stream) {
  const Call call{operation, device, stream};
  if (is_decoding(problem, device)) return split_and_decode(call, problem);
  const bool hopper = suits_hopper(problem, device) &&
                      are_mappable(problem, problem.queries, problem.q, problem.out) &&
                      are_mappable(problem, problem.keys, problem.k, problem.v);
  return hopper ? hopper_forward(call, problem) : ampere_forward(call, problem);
}

Status backward(const char* operation, const BackwardProblem& problem,
                const DeviceProperties& device, Stream stream) {
  const Call call{operation, device, stream};
  const bool hopper =
      suits_hopper(problem, device) && fits_192_by_128(problem) &&
      are_mappable(problem, problem.queries, problem.q, problem.dout) &&
      are_mappable(problem, problem.keys, problem.k, problem.v, problem.dk, problem.dv);
  REGRAFT_RETURN_IF_FAILED(prepare_backward(call, problem));
  REGRAFT_RETURN_IF_FAILED(hopper ? hopper_backward(call, problem)
                                  : ampere_backward(call, problem));
  if (problem.deterministic) {
    REGRAFT_RETURN_IF_FAILED(hopper ? hopper_query_gradient(call, problem)
                                    : ampere_query_gradient(call, problem));
  }
  REGRAFT_RETURN_IF_FAILED(finish_backward(
      call, problem, hopper && !problem.deterministic ? SumRun::kHopper : SumRun::kAmpere));
  return redo_if_spoiled(call, problem);
}

}  // namespace regraft::kernels::attention::fast
