// softmax(x) = e^(x - max) / sum, and log_softmax(x) = (x - max) - log(sum), where sum adds up
// e^(x - max) over the row.
#include <limits>

#include "softmax/kernels.hpp"
#include "softmax/share.hpp"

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

template <class T, class Row>
REGRAFT_DEVICE void write_normalised(const Row& row, Wide<T> max, Wide<T> sum, bool logarithmic) {
  using W = Wide<T>;
  if (logarithmic) {
    const W log_sum = log(sum);
    row.write([=](W x, W) { return (x - max) - log_sum; });
  } else {
    const W scale = 1 / sum;
    row.write([=](W x, W) { return exponential<T>(x - max) * scale; });
  }
}

// Short rows need a multiprocessor's full 2,048 threads to keep enough loads in flight, which caps
// a thread at 32 registers. Doubles would spill, and other chips hold fewer threads.
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900)
template <class T>
constexpr int kResidentBlocks = sizeof(T) == 8 ? 1 : 2;
#else
template <class T>
constexpr int kResidentBlocks = 1;
#endif

template <class T>
__global__ void __launch_bounds__(kMaxThreads, kResidentBlocks<T>)
    held_forward_kernel(Problem problem, int rounds) {
  enforce_launch_bounds(kMaxThreads);
  using W = Wide<T>;
  Team<W> team;
  Share<T, true, Direction::kForward> row(problem, rounds, team);

  W max = kLowest<W>;
  row.visit([&](W x, W) { max = Larger{}(max, x); });
  max = team.reduce(max, Larger{});

  W sum = 0;
  const auto add_exponential = [&](W x, W) {
    const W e = exponential<T>(x - max);
    sum += e;
    return e;
  };
  // Exact exponentials are costly, and these types have the precision to keep them.
  if constexpr (std::is_same_v<T, W>) {
    if (!problem.logarithmic) {
      row.replace(add_exponential);
      const W scale = 1 / team.reduce(sum, Sum{});
      row.write([=](W e, W) { return e * scale; });
      return;
    }
  }
  row.visit(add_exponential);
  write_normalised<T>(row, max, team.reduce(sum, Sum{}), problem.logarithmic);
}

// Finds the maximum and the sum in one pass, rescaling the sum whenever the maximum grows.
template <class T>
__global__ void __launch_bounds__(kMaxThreads)
    streamed_forward_kernel(Problem problem, int rounds) {
  enforce_launch_bounds(kMaxThreads);
  using W = Wide<T>;
  Team<W> team;
  const Share<T, false, Direction::kForward> row(problem, rounds, team);

  W own_max = kLowest<W>;
  W own_sum = 0;
  row.visit([&](W x, W) {
    if (x > own_max) {
      own_sum *= exponential<T>(own_max - x);
      own_max = x;
    }
    own_sum += exponential<T>(x - own_max);
  });
  const W max = team.reduce(own_max, Larger{});
  const W sum = team.reduce(own_sum * exponential<T>(own_max - max), Sum{});
  write_normalised<T>(row, max, sum, problem.logarithmic);
}

}  // namespace

Kernel forward_kernel_for(DType dtype, bool holds_rows) {
  return with_element_type(dtype, [&](auto element) {
    using T = decltype(element);
    return holds_rows ? &held_forward_kernel<T> : &streamed_forward_kernel<T>;
  });
}

}  // namespace regraft::kernels::softmax
