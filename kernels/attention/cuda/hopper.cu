// The shapes in which the Hopper kernels are built. This file compiles for sm_90a alone.
#include "attention/cuda/hopper_backward.hpp"
#include "attention/cuda/hopper_forward.hpp"

namespace regraft::kernels::attention::fast {
namespace {

// At head size 64 exponentials take as long as products, and a third warpgroup hides more of them.
// At 128 there are registers for only two, but those have room for their queries.
template <int HeadSize>
struct HopperForwardShape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr int kGroups = HeadSize == 64 ? 3 : 2;
  static constexpr int kKeys = 128;
  static constexpr int kStages = HeadSize == 64 ? 4 : 2;
  static constexpr bool kQueriesInRegisters = kGroups == 2;
};

template <int HeadSize>
struct HopperBackwardShape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr int kStages = 2;
};

}  // namespace

Result<int> hopper_capability() {
  return loaded_capability(hopper_forward_kernel<BFloat16, HopperForwardShape<64>>);
}

Status hopper_forward(const Call& call, const Problem& problem) {
  return with_kernel_types<kMaxHopperHeadSize>(problem, [&]<typename T, int HeadSize>() {
    return launch_hopper_forward<T, HopperForwardShape<HeadSize>>(call, problem);
  });
}

Status hopper_backward(const Call& call, const BackwardProblem& problem) {
  return with_kernel_types<kMaxHopperHeadSize>(problem, [&]<typename T, int HeadSize>() {
    return launch_hopper_backward<T, HopperBackwardShape<HeadSize>>(call, problem);
  });
}

}  // namespace regraft::kernels::attention::fast
