// softmax(x) = e^(x - max) / sum, and log_softmax(x) = (x - max) - log(sum), where sum adds up
// e^(x - max) over the row.
#include <limits>

#include "softmax/kernels.hpp"
#include "softmax/share.hpp"
#include "softmax/streamed_share.hpp"
#include "softmax/tile.hpp"

namespace regraft::kernels::softmax {
namespace {

// Finite, so that a thread that sees only -inf still computes e^(-inf - max) = 0 rather than NaN.
template <class W>
constexpr W kLowest = std::numeric_limits<W>::lowest();

// `most` is never NaN here, which spares doubles the several instructions of a full fmax.
struct Larger {
  REGRAFT_DEVICE float operator()(float most, float x) const { return fmaxf(most, x); }
  REGRAFT_DEVICE double operator()(double most, double x) const { return x > most ? x : most; }
};

// Divides by a row's sum, with multiplications.
template <class T>
struct Divider {
  Wide<T> scale;

  REGRAFT_DEVICE explicit Divider(Total<T> sum) : scale(1 / sum) {}
  REGRAFT_DEVICE Wide<T> operator()(Wide<T> x) const { return x * scale; }
};

// A step of Newton's method finds what the reciprocal lacks, so the quotient is rounded only once.
template <>
struct Divider<float> {
  float scale;
  float rest;

  REGRAFT_DEVICE explicit Divider(double sum)
      : scale(fast_inverse(static_cast<float>(sum))),
        rest(scale * static_cast<float>(1 - scale * sum)) {}
  REGRAFT_DEVICE float operator()(float x) const { return fmaf(x, scale, x * rest); }
};

template <class T, class Row>
REGRAFT_DEVICE void write_normalised(const Row& row, Wide<T> max, Total<T> sum, bool logarithmic) {
  using W = Wide<T>;
  if (logarithmic) {
    const W log_sum = log(static_cast<W>(sum));
    row.write([=](W x, W) { return (x - max) - log_sum; });
  } else {
    const Divider<T> divide(sum);
    row.write([=](W x, W) { return divide(exponential<T>(x - max)); });
  }
}

// For a row in shared memory.
template <class T, class Row, class AnyTeam>
REGRAFT_DEVICE void normalise(Row& row, AnyTeam&& team, bool logarithmic) {
  using W = Wide<T>;
  W max = kLowest<W>;
  row.visit([&](W x, W) { max = Larger{}(max, x); });
  max = team.reduce(max, Larger{});

  const auto weight = [=](W x, W) { return exponential<T>(x - max); };
  // Exact exponentials are costly, and these types have the precision to keep them.
  if constexpr (std::is_same_v<T, W>) {
    if (!logarithmic) {
      const Divider<T> divide(team.reduce(row.replace_and_sum(weight), Sum{}));
      row.write([=](W e, W) { return divide(e); });
      return;
    }
  }
  write_normalised<T>(row, max, team.reduce(row.sum(weight), Sum{}), logarithmic);
}

template <class T>
__global__ void __launch_bounds__(kTileThreads)
    tiled_forward_kernel(Problem problem, Division division) {
  enforce_launch_bounds(kTileThreads);
  for_each_row_of_tile<T, Direction::kForward>(
      problem, division.rounds, [&](auto row) { normalise<T>(row, Alone{}, problem.logarithmic); });
}

// Short rows need a multiprocessor's full 2,048 threads to keep enough loads in flight, which caps
// a thread at 32 registers. A sum in doubles would spill, and other chips hold fewer threads.
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900)
template <class T>
constexpr int kResidentBlocks = sizeof(Total<T>) == 8 ? 1 : 2;
#else
template <class T>
constexpr int kResidentBlocks = 1;
#endif

template <class T>
__global__ void __launch_bounds__(kMaxThreads, kResidentBlocks<T>)
    held_forward_kernel(Problem problem, Division division) {
  enforce_launch_bounds(kMaxThreads);
  Team<T> team;
  Share<T, Direction::kForward> row(problem, division.rounds, team);
  normalise<T>(row, team, problem.logarithmic);
}

// The maximum of some elements, and their sum of e^(x - max).
template <class T>
struct Partial {
  using W = Wide<T>;
  W max;
  Total<T> sum;

  static REGRAFT_DEVICE Partial of_nothing() { return {kLowest<W>, 0}; }

  template <int kCount>
  REGRAFT_DEVICE void add(const W (&values)[kCount]) {
    W most = max;
#pragma unroll
    for (const W x : values) most = Larger{}(most, x);
    if (most > max) sum *= exponential<T>(max - most);
    max = most;
    sum += sum_over<T>(values, values, [=](W x, W) { return exponential<T>(x - most); });
  }

  // `team` is a copy, and starts at its first round: a barrier must lie between two uses.
  REGRAFT_DEVICE Partial over(Team<T> team) const {
    const W most = team.reduce(max, Larger{});
    return {most, team.reduce(sum * exponential<T>(max - most), Sum{})};
  }
};

// Finds the maximum and the sum in one pass, rescaling the sum whenever the maximum grows.
template <class T>
__global__ void __launch_bounds__(kMaxThreads)
    streamed_forward_kernel(Problem problem, Division division) {
  enforce_launch_bounds(kMaxThreads);
  const Team<T> team;
  const StreamedShare<T, Direction::kForward> row(problem, division, team);
  auto partial = Partial<T>::of_nothing();
  row.visit_groups([&](const auto& values, const auto&) { partial.add(values); });
  partial = partial.over(team);
  if (division.spread) partial = row.gather_from_blocks(partial, partial.of_nothing()).over(team);
  write_normalised<T>(row, partial.max, partial.sum, problem.logarithmic);
}

}  // namespace

Kernel forward_kernel_for(DType dtype, Method method) {
  return with_element_type(dtype, [&](auto element) {
    using T = decltype(element);
    if (method == Method::kTiled) return &tiled_forward_kernel<T>;
    return method == Method::kHeld ? &held_forward_kernel<T> : &streamed_forward_kernel<T>;
  });
}

}  // namespace regraft::kernels::softmax
