// With y the forward result and g its gradient, softmax gives y * (g - sum(g * y)), and log-softmax
// gives g - e^y * sum(g).
#include "softmax/kernels.hpp"
#include "softmax/share.hpp"
#include "softmax/streamed_share.hpp"
#include "softmax/tile.hpp"

namespace regraft::kernels::softmax {
namespace {

template <class T, class Row>
REGRAFT_DEVICE void write_gradient(const Row& row, Wide<T> sum, bool logarithmic) {
  using W = Wide<T>;
  if (logarithmic) {
    row.write([=](W y, W g) { return g - exponential<T>(y) * sum; });
  } else {
    row.write([=](W y, W g) { return y * (g - sum); });
  }
}

// For a row in shared memory.
template <class T, class Row, class AnyTeam>
REGRAFT_DEVICE void differentiate(const Row& row, AnyTeam&& team, bool logarithmic) {
  using W = Wide<T>;
  const W sum =
      logarithmic ? row.sum([](W, W g) { return g; }) : row.sum([](W y, W g) { return g * y; });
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
  Team<Wide<T>> team;
  const Share<T, Direction::kBackward> row(problem, division.rounds, team);
  differentiate<T>(row, team, problem.logarithmic);
}

template <class T>
__global__ void __launch_bounds__(kMaxThreads)
    streamed_backward_kernel(Problem problem, Division division) {
  enforce_launch_bounds(kMaxThreads);
  using W = Wide<T>;
  Team<W> team;
  const StreamedShare<T, Direction::kBackward> row(problem, division, team);
  W sum = 0;
  row.visit_groups([&](const auto& y, const auto& g) {
    constexpr int kCount = sizeof g / sizeof g[0];
    W added = 0;
#pragma unroll
    for (int k = 0; k < kCount; ++k) added += problem.logarithmic ? g[k] : g[k] * y[k];
    sum += added;
  });
  sum = team.reduce(sum, Sum{});
  if (division.spread) sum = team.reduce(row.gather_from_blocks(sum, W{0}), Sum{});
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
