// With y the forward result and g its gradient, softmax gives y * (g - sum(g * y)), and log-softmax
// gives g - e^y * sum(g).
#include <cmath>

#include "softmax/kernels.hpp"
#include "softmax/share.hpp"
#include "softmax/streamed_share.hpp"
#include "softmax/tile.hpp"

namespace regraft::kernels::softmax {
namespace {

// The two formulas, for a row's sum.
template <class T>
struct Gradient {
  using W = Wide<T>;
  W sum;

  REGRAFT_DEVICE explicit Gradient(W total) : sum(total) {}
  REGRAFT_DEVICE W of_softmax(W y, W g) const { return y * (g - sum); }
  REGRAFT_DEVICE W of_logarithm(W p, W g) const { return g - p * sum; }
};

// With the sum as two floats, since many chips have too few fp64 units for this much of the work.
template <>
struct Gradient<float> {
  float high;
  float low;

  REGRAFT_DEVICE explicit Gradient(double sum)
      : high(static_cast<float>(sum)),
        low(fabsf(high) < INFINITY ? static_cast<float>(sum - high) : 0) {}

  // Knuth's two-sum recovers what the subtraction loses, so the result is rounded only once.
  REGRAFT_DEVICE float of_softmax(float y, float g) const {
    const float difference = g - high;
    const float taken = g - difference;
    const float lost = (g - (difference + taken)) + (taken - high) - low;
    return fmaf(y, difference, fabsf(lost) < INFINITY ? y * lost : 0);
  }

  REGRAFT_DEVICE float of_logarithm(float p, float g) const {
    return fmaf(-p, high, fmaf(-p, low, g));
  }
};

template <class T, class Row>
REGRAFT_DEVICE void write_gradient(const Row& row, Total<T> sum, bool logarithmic) {
  using W = Wide<T>;
  const Gradient<T> gradient(sum);
  if (logarithmic) {
    row.write([=](W y, W g) { return gradient.of_logarithm(exponential<T>(y), g); });
  } else {
    row.write([=](W y, W g) { return gradient.of_softmax(y, g); });
  }
}

// For a row in shared memory.
template <class T, class Row, class AnyTeam>
REGRAFT_DEVICE void differentiate(const Row& row, AnyTeam&& team, bool logarithmic) {
  using W = Wide<T>;
  const Total<T> sum = logarithmic ? row.sum([](W, W g) { return g; })
                                   : row.sum([](W y, W g) { return Total<T>{g} * y; });
  write_gradient<T>(row, team.reduce(sum, Sum{}), logarithmic);
}

template <class T>
__global__ void __launch_bounds__(kTileThreads)
    tiled_backward_kernel(Problem problem, Division division) {
  enforce_launch_bounds(kTileThreads);
  for_each_row_of_tile<T, Direction::kBackward>(problem, division.rounds, [&](auto row) {
    differentiate<T>(row, Alone{}, problem.logarithmic);
  });
}

template <class T>
__global__ void __launch_bounds__(kMaxThreads)
    held_backward_kernel(Problem problem, Division division) {
  enforce_launch_bounds(kMaxThreads);
  Team<T> team;
  const Share<T, Direction::kBackward> row(problem, division.rounds, team);
  differentiate<T>(row, team, problem.logarithmic);
}

template <class T>
__global__ void __launch_bounds__(kMaxThreads)
    streamed_backward_kernel(Problem problem, Division division) {
  enforce_launch_bounds(kMaxThreads);
  using W = Wide<T>;
  Team<T> team;
  const StreamedShare<T, Direction::kBackward> row(problem, division, team);
  const auto term = [&](W y, W g) { return Total<T>{g} * (problem.logarithmic ? 1 : y); };
  Total<T> sum = 0;
  row.visit_groups([&](const auto& y, const auto& g) { sum += sum_over<T>(y, g, term); });
  sum = team.reduce(sum, Sum{});
  if (division.spread) sum = team.reduce(row.gather_from_blocks(sum, Total<T>{0}), Sum{});
  write_gradient<T>(row, sum, problem.logarithmic);
}

}  // namespace

Kernel backward_kernel_for(DType dtype, Method method) {
  return with_element_type(dtype, [&](auto element) {
    using T = decltype(element);
    if (method == Method::kTiled) return &tiled_backward_kernel<T>;
    return method == Method::kHeld ? &held_backward_kernel<T> : &streamed_backward_kernel<T>;
  });
}

}  // namespace regraft::kernels::softmax
