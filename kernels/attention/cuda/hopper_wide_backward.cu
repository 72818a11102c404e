// Hopper's backward pass at head sizes up to 256. This file compiles for sm_90a alone.
//
// A block has room for only 64 keys, and adding up dq for so few would outrun the cache. So dq has
// a kernel of its own, at the cost of seven products in place of five.
#include "attention/cuda/hopper_backward_launch.hpp"
#include "attention/cuda/hopper_wide_keys.hpp"
#include "attention/cuda/hopper_wide_queries.hpp"
#include "runtime/memory.hpp"

namespace regraft::kernels::attention::fast {

Status hopper_wide_backward(const Call& call, const BackwardProblem& problem) {
  REGRAFT_RETURN_IF_FAILED(fill_bytes(call.operation, GradientScratch::of(problem).spoiled, 0,
                                      sizeof(int), call.stream));
  return with_kernel_type(problem, [&]<typename T>() {
    REGRAFT_RETURN_IF_FAILED(launch_wide_queries<T>(call, problem));
    return launch_hopper_backward<WideKeysGroup<T>>(call, problem);
  });
}

}  // namespace regraft::kernels::attention::fast
