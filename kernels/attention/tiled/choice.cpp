#include "attention/tiled/choice.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <string_view>

#include "attention/portable.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention::fast {
namespace {

constexpr int kChunkBytes = 16;
constexpr int kChunkElements = 8;

// An upper bound on the blocks of any launch over `side`, if no tile has fewer than `tile` rows.
double most_blocks(const Problem& problem, const Side& side, double tile) {
  const double sequences = static_cast<double>(problem.batch) * side.heads;
  const double rows = static_cast<double>(side.rows) * (problem.packed ? side.heads : sequences);
  return std::max(sequences * std::ceil(side.max_length / tile), sequences + rows / kSlabRows);
}

// HIP, and so the emulator, counts a grid's threads in 32 bits. No block has more than 256.
bool fits_grid(const Problem& problem, const DeviceProperties& device) {
  return device.backend == Backend::kCuda ||
         std::max(most_blocks(problem, problem.queries, 32),
                  most_blocks(problem, problem.keys, 32)) < 1 << 24;
}

}  // namespace

StepKind step_of(const DeviceProperties& device) {
  if (device.compute_capability != 0) {
    return has_tensor_cores(device) ? StepKind::kMma : StepKind::kNone;
  }
  if (device.max_shared_bytes_per_block < kAmdSharedBytes) return StepKind::kNone;
  // The targets for which portability/matrix.hpp has the instructions.
  const std::string_view name = device.architecture;
  if (device.warp_size == 64 &&
      (name == "gfx90a" || name == "gfx942" || name == "emulated-wave64")) {
    return StepKind::kMfma;
  }
  if (device.warp_size == 32 && (name == "gfx1100" || name == "emulated-wave32"))
    return StepKind::kWmma;
  return StepKind::kNone;
}

bool is_built_for(std::string_view architecture, std::string_view targets) {
  for (;;) {
    const std::string_view name = targets.substr(0, targets.find_first_of(":,"));  // No features.
    if (name == architecture || name == "native") return true;
    const std::size_t comma = targets.find(',');
    if (comma == std::string_view::npos) return false;
    targets.remove_prefix(comma + 1);
  }
}

bool has_tensor_cores(const DeviceProperties& device) {
  return device.compute_capability >= 80 && device.warp_size == 32 &&
         device.max_shared_bytes_per_block >= kSmallSharedBytes;
}

bool is_countable(const Problem& problem, const Side& side) {
  return most_blocks(problem, side, 64) < INT_MAX - 65536;
}

bool has_room_for_any_kernel(const Problem& problem, const DeviceProperties& device) {
  return is_narrow(problem) || device.max_shared_bytes_per_block >= kLargeSharedBytes;
}

bool suits_kernels(const Problem& problem, const DeviceProperties& device) {
  const StepKind step = step_of(device);
  return step != StepKind::kNone &&
         (step == StepKind::kMma || padded_head_size(problem) <= kMaxAmdHeadSize) &&
         (problem.dtype == DType::kFloat16 || problem.dtype == DType::kBFloat16) &&
         (problem.head_size | problem.value_size) % kChunkElements == 0 && problem.scale > 1e-30F &&
         problem.scale < 1e30F &&  // Keeps -infinity what it is.
         is_countable(problem, problem.queries) && is_countable(problem, problem.keys) &&
         fits_grid(problem, device);
}

bool suits_backward_kernels(const Problem& problem, const DeviceProperties& device) {
  return suits_kernels(problem, device) && has_room_for_any_kernel(problem, device) &&
         (is_narrow(problem) || !problem.deterministic);
}

bool is_in_chunks(const Operand& operand) {
  return reinterpret_cast<std::uintptr_t>(operand.data) % kChunkBytes == 0 &&
         (operand.batch_stride | operand.head_stride | operand.row_stride) % kChunkElements == 0;
}

MaskRoute route_of(const Mask& mask) {
  const Operand& rows = mask.rows;
  if (rows.row_stride == 0) return MaskRoute::kByKey;
  const std::int64_t elements = mask.kind == MaskKind::kBoolean ? kChunkBytes : kChunkElements;
  const bool in_chunks = mask.kind != MaskKind::kAddFloat && mask.column_stride == 1 &&
                         reinterpret_cast<std::uintptr_t>(rows.data) % kChunkBytes == 0 &&
                         (rows.batch_stride | rows.head_stride | rows.row_stride) % elements == 0;
  return in_chunks ? MaskRoute::kChunks : MaskRoute::kElements;
}

bool tiles_forward(const Problem& problem, const DeviceProperties& device) {
  return suits_kernels(problem, device) &&
         (!is_masked(problem) || has_room_for_any_kernel(problem, device)) &&
         are_in_chunks(problem.q, problem.k, problem.v, problem.out);
}

bool tiles_backward(const BackwardProblem& problem, const DeviceProperties& device) {
  return suits_backward_kernels(problem, device) &&
         are_in_chunks(problem.q, problem.k, problem.v, problem.out, problem.dout, problem.dq,
                       problem.dk, problem.dv);
}

std::size_t tiled_workspace_bytes(const BackwardProblem& problem, const DeviceProperties& device) {
  if (!suits_backward_kernels(problem, device)) return 0;
  return std::max(GradientScratch::bytes(problem), kFlagBytes + portable::workspace_bytes(problem));
}

Status redo_if_spoiled(const Call& call, BackwardProblem problem) {
  const int* const spoiled = GradientScratch::of(problem).spoiled;
  problem.workspace = static_cast<char*>(problem.workspace) + kFlagBytes;
  return portable::backward(call.operation, problem, call.device, call.stream, spoiled);
}

Status run_tiled_backward(const TiledKernels& kernels, const Call& call,
                          const BackwardProblem& problem, SumRun run) {
  REGRAFT_RETURN_IF_FAILED(kernels.prepare(call, problem));
  REGRAFT_RETURN_IF_FAILED(kernels.backward(call, problem));
  const bool apart = problem.deterministic || kernels.always_deterministic;
  if (apart) REGRAFT_RETURN_IF_FAILED(kernels.query_gradient(call, problem));
  REGRAFT_RETURN_IF_FAILED(kernels.finish(call, problem, apart ? SumRun::kTiled : run));
  return redo_if_spoiled(call, problem);
}

}  // namespace regraft::kernels::attention::fast
