// The shapes in which the kernels for sm_80 and later are built.
#include "attention/cuda/ampere_backward.cuh"
#include "attention/cuda/ampere_forward.cuh"

namespace regraft::kernels::attention::fast {
namespace {

template <int HeadSize>
struct AmpereForwardShape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr int kKeys = 64;
  static constexpr int kSlack = 0;
};

template <int HeadSize>
struct AmpereBackwardShape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr int kWarps = 4;
  static constexpr int kKeyStrips = kLargeHeadSize / HeadSize;
  static constexpr int kQueries = 64;
  static constexpr int kPart = kQueries / kKeyStrips;
  static constexpr int kStages = 1;
};

}  // namespace

Status ampere_forward(const Call& call, const Problem& problem) {
  return with_kernel_types(problem, [&]<typename T, int HeadSize>() {
    return launch_ampere_forward<T, AmpereForwardShape<HeadSize>>(call, problem);
  });
}

Status ampere_backward(const Call& call, const BackwardProblem& problem) {
  return with_kernel_types(problem, [&]<typename T, int HeadSize>() {
    return launch_ampere_backward<T, AmpereBackwardShape<HeadSize>>(call, problem);
  });
}

}  // namespace regraft::kernels::attention::fast
