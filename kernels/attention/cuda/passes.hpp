// The launches that make up a call on the fast path. Each expects a problem that the path accepts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "attention/cuda/gradient_scratch.hpp"
#include "attention/problem.hpp"
#include "portability/element.hpp"
#include "regraft/device.hpp"

namespace regraft::kernels::attention::fast {

inline constexpr int kMaxHopperHeadSize = 128;

// The shared memory of a block on sm_86 and on sm_80. The kernels for sm_80 and later fit the
// first, except for the backward pass at head sizes over 128.
inline constexpr std::size_t kSmallSharedBytes = std::size_t{99} * 1024;
inline constexpr std::size_t kLargeSharedBytes = std::size_t{163} * 1024;

struct Call {
  const char* operation;
  const DeviceProperties& device;
  Stream stream;
};

// The loaded_capability() of each generation's kernels.
Result<int> ampere_capability();
Result<int> hopper_capability();

Status ampere_forward(const Call& call, const Problem& problem);
Status hopper_forward(const Call& call, const Problem& problem);

// How many of a lane's dq sums lie side by side in a slab.
enum class SumRun : std::uint8_t { kAmpere = 1, kHopper = 4 };

// A backward pass fills the scratch, writes dk and dv while it sums dq there, and then writes dq.
Status prepare_backward(const Call& call, const BackwardProblem& problem);
Status ampere_backward(const Call& call, const BackwardProblem& problem);
Status hopper_backward(const Call& call, const BackwardProblem& problem);
Status finish_backward(const Call& call, const BackwardProblem& problem, SumRun run);

// Calls function.template operator()<T, HeadSize>() for the kernel that serves the problem.
template <int MaxHeadSize, typename Function>
Status with_kernel_types(const Problem& problem, Function function) {
  if constexpr (MaxHeadSize > padded_head_size(1)) {
    if (problem.head_size <= MaxHeadSize / 2) {
      return with_kernel_types<MaxHeadSize / 2>(problem, function);
    }
  }
  return problem.dtype == DType::kFloat16 ? function.template operator()<Float16, MaxHeadSize>()
                                          : function.template operator()<BFloat16, MaxHeadSize>();
}

}  // namespace regraft::kernels::attention::fast
