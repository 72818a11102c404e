// The launches that make up a call on the fast path. Each expects a problem that the path accepts.
#pragma once

#include <type_traits>

#include "attention/cuda/gradient_scratch.hpp"
#include "attention/problem.hpp"
#include "portability/element.hpp"
#include "regraft/device.hpp"

namespace regraft::kernels::attention::fast {

struct Call {
  const char* operation;
  const DeviceProperties& device;
  Stream stream;
};

Status ampere_forward(const Call& call, const Problem& problem);
Status hopper_forward(const Call& call, const Problem& problem);

// How many of a lane's dq sums lie side by side in a slab.
enum class SumRun { kAmpere = 1, kHopper = 4 };

// A backward pass fills the scratch, writes dk and dv while it sums dq there, and then writes dq.
Status prepare_backward(const Call& call, const BackwardProblem& problem);
Status ampere_backward(const Call& call, const BackwardProblem& problem);
Status hopper_backward(const Call& call, const BackwardProblem& problem);
Status finish_backward(const Call& call, const BackwardProblem& problem, SumRun run);

// Calls function.template operator()<T, HeadSize>() for the kernel that serves the problem.
template <typename Function>
Status with_kernel_types(const Problem& problem, Function function) {
  const auto with_element = [&]<typename T>() {
    return padded_head_size(problem.head_size) == kSmallHeadSize
               ? function.template operator()<T, kSmallHeadSize>()
               : function.template operator()<T, kLargeHeadSize>();
  };
  return problem.dtype == DType::kFloat16 ? with_element.template operator()<Float16>()
                                          : with_element.template operator()<BFloat16>();
}

}  // namespace regraft::kernels::attention::fast
