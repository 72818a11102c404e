// Which problems the tiled kernels take, and the launches of a backward pass that all its paths
// share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "attention/tiled/passes.hpp"

namespace regraft::kernels::attention::fast {

enum class StepKind : std::uint8_t { kNone, kMma, kMfma, kWmma };

// The matrix step that a device has. The emulator stands for gfx90a at 64 lanes and for gfx1100 at
// 32, unless it is given a compute capability.
[[nodiscard]] StepKind step_of(const DeviceProperties& device);

// Whether a build for `targets`, separated by commas, has code made for `architecture` itself. A
// target that only covers it, such as gfx11-generic, loads there but has no matrix step.
[[nodiscard]] bool is_built_for(std::string_view architecture, std::string_view targets);

[[nodiscard]] bool has_tensor_cores(const DeviceProperties& device);

// The kernels count tiles and slabs in 32 bits.
[[nodiscard]] bool is_countable(const Problem& problem, const Side& side);

[[nodiscard]] bool has_room_for_any_kernel(const Problem& problem, const DeviceProperties& device);

// Everything but the tensors' places in memory.
[[nodiscard]] bool suits_kernels(const Problem& problem, const DeviceProperties& device);
[[nodiscard]] bool suits_backward_kernels(const Problem& problem, const DeviceProperties& device);

[[nodiscard]] bool is_in_chunks(const Operand& operand);

template <typename... Operands>
[[nodiscard]] bool are_in_chunks(const Operands&... operands) {
  return (is_in_chunks(operands) && ...);
}

// As accepts_forward(), accepts_backward() and workspace_bytes(), for the tiled kernels alone.
[[nodiscard]] bool tiles_forward(const Problem& problem, const DeviceProperties& device);
[[nodiscard]] bool tiles_backward(const BackwardProblem& problem, const DeviceProperties& device);
[[nodiscard]] std::size_t tiled_workspace_bytes(const BackwardProblem& problem,
                                                const DeviceProperties& device);

// The portable kernels redo the call if the flag at the start of the workspace asks them to.
Status redo_if_spoiled(const Call& call, BackwardProblem problem);

// Every launch of a backward pass. `run` is how `kernels` lay out the sums of dq.
Status run_tiled_backward(const TiledKernels& kernels, const Call& call,
                          const BackwardProblem& problem, SumRun run = SumRun::kTiled);

}  // namespace regraft::kernels::attention::fast
