// With y the forward result and g its gradient, softmax gives y * (g - sum(g * y)), and log-softmax
// gives g - e^y * sum(g).
#include "softmax/kernels.hpp"
#include "softmax/share.hpp"

namespace regraft::kernels::softmax {
namespace {

template <class T, bool kHeld>
__global__ void __launch_bounds__(kMaxThreads) backward_kernel(Problem problem, int rounds) {
  enforce_launch_bounds(kMaxThreads);
  using W = Wide<T>;
  Team<W> team;
  const Share<T, kHeld, Direction::kBackward> row(problem, rounds, team);

  W sum = 0;
  if (problem.logarithmic) {
    row.visit([&](W, W g) { sum += g; });
  } else {
    row.visit([&](W y, W g) { sum += g * y; });
  }
  sum = team.reduce(sum, Sum{});
  if (problem.logarithmic) {
    row.write([=](W y, W g) { return g - exponential<T>(y) * sum; });
  } else {
    row.write([=](W y, W g) { return y * (g - sum); });
  }
}

}  // namespace

Kernel backward_kernel_for(DType dtype, bool holds_rows) {
  return with_element_type(dtype, [&](auto element) {
    using T = decltype(element);
    return holds_rows ? &backward_kernel<T, true> : &backward_kernel<T, false>;
  });
}

}  // namespace regraft::kernels::softmax
