// The shapes in which the forward kernel for sm_80 and later is built.
#include "attention/tiled/forward.hpp"

namespace regraft::kernels::attention::fast {
namespace {

template <int HeadSize, bool Masked>
struct Shape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr bool kMasked = Masked;
  static constexpr int kStrips = HeadSize <= 128 ? 2 : 1;
  static constexpr int kKeys = HeadSize <= 128 ? 64 : 32;
};

}  // namespace

Result<int> ampere_capability() {
  return loaded_capability(ampere_forward_kernel<AmpereForward<BFloat16, Shape<64, false>>>);
}

Status ampere_forward(const Call& call, const Problem& problem) {
  return with_kernel_types<kMaxAttentionHeadSize>(problem, [&]<typename T, int HeadSize>() {
    return is_masked(problem) ? launch_ampere_forward<T, Shape<HeadSize, true>>(call, problem)
                              : launch_ampere_forward<T, Shape<HeadSize, false>>(call, problem);
  });
}

}  // namespace regraft::kernels::attention::fast
