// The shapes in which Hopper's forward kernel is built. This file compiles for sm_90a alone.
#include "attention/cuda/hopper_forward.hpp"

namespace regraft::kernels::attention::fast {
namespace {

// At head size 64 exponentials take as long as products, and a third warpgroup hides more of them.
// At 128, or with a mask, there are registers for only two, which keep their queries there if they
// still have room. Masks and wider heads take the shared memory of the queries' second stage.
template <int HeadSize, bool Masked = false>
struct Shape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr int kValueSize = HeadSize == 192 ? 128 : HeadSize;
  static constexpr bool kMasked = Masked;
  static constexpr int kGroups = HeadSize == 64 && !Masked ? 3 : 2;
  static constexpr int kKeys = HeadSize <= 128 ? 128 : HeadSize == 192 ? 96 : 64;
  static constexpr int kStages = HeadSize == 64 ? 4 : 2;
  static constexpr int kQueryStages = HeadSize == 64 || (HeadSize == 128 && !Masked) ? 2 : 1;
  static constexpr bool kQueriesInRegisters =
      Masked ? HeadSize == 64 : HeadSize == 128 || HeadSize == 192;
};

}  // namespace

Result<int> hopper_capability() {
  return loaded_capability(hopper_forward_kernel<BFloat16, Shape<64>>);
}

Status hopper_forward(const Call& call, const Problem& problem) {
  if (!is_narrow(problem)) {
    return with_kernel_type(problem, [&]<typename T>() {
      return fits_192_by_128(problem) ? launch_hopper_forward<T, Shape<192>>(call, problem)
                                      : launch_hopper_forward<T, Shape<256>>(call, problem);
    });
  }
  return with_kernel_types<kMaxNarrowHeadSize>(problem, [&]<typename T, int HeadSize>() {
    return is_masked(problem) ? launch_hopper_forward<T, Shape<HeadSize, true>>(call, problem)
                              : launch_hopper_forward<T, Shape<HeadSize>>(call, problem);
  });
}

}  // namespace regraft::kernels::attention::fast
