// The shapes in which the Hopper kernels are built. This file compiles for sm_90a alone.
#include "attention/cuda/hopper_backward.cuh"
#include "attention/cuda/hopper_forward.cuh"

namespace regraft::kernels::attention::fast {
namespace {

template <int HeadSize>
struct HopperForwardShape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr int kGroups = HeadSize == kSmallHeadSize ? 3 : 2;
  static constexpr int kKeys = 128;
  static constexpr int kStages = 2;
  static constexpr int kSlack = 0;
  static constexpr bool kTurns = true, kLate = true, kQueryRegisters = false;
};

template <int HeadSize>
struct HopperBackwardShape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr int kStages = 2;
  static constexpr bool kPrefetch = false, kHold = true;
};

}  // namespace

Status hopper_forward(const Call& call, const Problem& problem) {
  return with_kernel_types(problem, [&]<typename T, int HeadSize>() {
    return launch_hopper_forward<T, HopperForwardShape<HeadSize>>(call, problem);
  });
}

Status hopper_backward(const Call& call, const BackwardProblem& problem) {
  return with_kernel_types(problem, [&]<typename T, int HeadSize>() {
    return launch_hopper_backward<T, HopperBackwardShape<HeadSize>>(call, problem);
  });
}

}  // namespace regraft::kernels::attention::fast
