// The shapes in which the kernels for sm_80 and later are built.
#include "attention/cuda/ampere_backward.hpp"
#include "attention/cuda/ampere_forward.hpp"

namespace regraft::kernels::attention::fast {
namespace {

template <int HeadSize>
struct AmpereForwardShape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr int kStrips = HeadSize <= 128 ? 2 : 1;
  static constexpr int kKeys = HeadSize <= 128 ? 64 : 32;
};

template <int HeadSize>
struct AmpereBackwardShape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr int kWarps = HeadSize <= 128 ? 4 : 8;
  static constexpr int kKeyStrips = HeadSize == 64 ? 2 : 1;
  static constexpr int kQueries = 64;
  static constexpr int kPart = kQueries / kKeyStrips;
};

}  // namespace

Result<int> ampere_capability() {
  return loaded_capability(ampere_forward_kernel<AmpereForward<BFloat16, AmpereForwardShape<64>>>);
}

Status ampere_forward(const Call& call, const Problem& problem) {
  return with_kernel_types<kMaxAttentionHeadSize>(problem, [&]<typename T, int HeadSize>() {
    return launch_ampere_forward<T, AmpereForwardShape<HeadSize>>(call, problem);
  });
}

Status ampere_backward(const Call& call, const BackwardProblem& problem) {
  return with_kernel_types<kMaxAttentionHeadSize>(problem, [&]<typename T, int HeadSize>() {
    return launch_ampere_backward<T, AmpereBackwardShape<HeadSize>>(call, problem);
  });
}

}  // namespace regraft::kernels::attention::fast
