// The shapes in which the backward kernels for sm_80 and later are built.
#include "attention/tiled/backward.hpp"
#include "attention/tiled/query_gradient.hpp"

namespace regraft::kernels::attention::fast {
namespace {

template <int HeadSize, bool Masked>
struct Shape {
  static constexpr int kHeadSize = HeadSize;
  static constexpr bool kMasked = Masked;
  static constexpr int kWarps = HeadSize <= 128 ? 4 : 8;
  // Two strips and their masks would not fit in the registers.
  static constexpr int kKeyStrips = HeadSize == 64 && !Masked ? 2 : 1;
  static constexpr int kQueries = 64;
  static constexpr int kPart = kQueries / kKeyStrips;
};

// For QueryGradient. A product is complete when start() returns.
struct WarpProducts {
  template <typename T, bool Adds, int N, int Depth, typename Right>
  static REGRAFT_DEVICE void start(Accumulator<N>& d, Fragments<Depth>& a, Right b) {
    if constexpr (!Adds) d.clear();
    add_product<T, Depth>(&d, &a, b);
  }

  template <int Running, int N>
  static REGRAFT_DEVICE void finish(Accumulator<N>& /*d*/) {}

  static REGRAFT_DEVICE void await_operands() { finish_fills(); }
};

}  // namespace

Status ampere_backward(const Call& call, const BackwardProblem& problem) {
  return with_kernel_types<kMaxAttentionHeadSize>(problem, [&]<typename T, int HeadSize>() {
    return is_masked(problem) ? launch_ampere_backward<T, Shape<HeadSize, true>>(call, problem)
                              : launch_ampere_backward<T, Shape<HeadSize, false>>(call, problem);
  });
}

Status ampere_query_gradient(const Call& call, const BackwardProblem& problem) {
  return launch_query_gradient<WarpProducts>(call, problem);
}

}  // namespace regraft::kernels::attention::fast
