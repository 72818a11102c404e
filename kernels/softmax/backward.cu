// With y the forward result and g its gradient, softmax gives y * (g - sum(g * y)), and log-softmax
// gives g - e^y * sum(g).
#include "runtime/launch.hpp"
#include "softmax/kernels.hpp"
#include "softmax/share.hpp"

namespace regraft::kernels::softmax {
namespace {

template <class T, bool kHeld>
__global__ void __launch_bounds__(kMaxThreads) backward_kernel(Problem problem) {
  enforce_launch_bounds(kMaxThreads);
  using W = Wide<T>;
  Team team;
  const Share<T, kHeld, Direction::kBackward> row(problem, team);

  W sum = 0;
  if (problem.logarithmic) {
    row.visit([&](W, W g) { sum += g; });
  } else {
    row.visit([&](W y, W g) { sum += g * y; });
  }
  sum = team.reduce(sum, W{0}, Sum{});
  if (problem.logarithmic) {
    row.write([=](W y, W g) { return g - exponential<T>(y) * sum; });
  } else {
    row.write([=](W y, W g) { return y * (g - sum); });
  }
}

}  // namespace

Status launch_backward(const Problem& problem, const Plan& plan, Stream stream) {
  const auto kernel = with_element_type(problem.dtype, [&](auto element) {
    using T = decltype(element);
    return plan.holds_rows ? &backward_kernel<T, true> : &backward_kernel<T, false>;
  });
  return launch(problem.operation, kernel, shape_of(problem, plan), stream, problem);
}

}  // namespace regraft::kernels::softmax
