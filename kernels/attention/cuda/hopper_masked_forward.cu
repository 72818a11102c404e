// Hopper's forward kernels with a mask, which take as long to compile as all the others. This file
// compiles for sm_90a alone.
#include "attention/cuda/hopper_forward.hpp"
#include "attention/cuda/hopper_forward_shape.hpp"

namespace regraft::kernels::attention::fast {

Status hopper_masked_forward(const Call& call, const Problem& problem) {
  if (!is_aligned(route_of(problem.mask))) {
    // The mask is most of the work here, so a kernel for head size 64 would gain little.
    return with_kernel_type(problem, [&]<typename T>() {
      return launch_hopper_forward<T, ForwardShape<kMaxNarrowHeadSize, Masks::kUnaligned>>(call,
                                                                                           problem);
    });
  }
  return with_kernel_types<kMaxNarrowHeadSize>(problem, [&]<typename T, int HeadSize>() {
    return launch_hopper_forward<T, ForwardShape<HeadSize, Masks::kAligned>>(call, problem);
  });
}

}  // namespace regraft::kernels::attention::fast
