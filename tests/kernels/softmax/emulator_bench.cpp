// Times the emulator on a 1024 x 587 fp64 softmax. Exits 1 if a run fails or takes a second.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

#include "regraft/emulator.hpp"
#include "testing/require.hpp"
#include "testing/softmax_check.hpp"

namespace regraft::kernels::testing {
namespace {

double median_seconds() {
  const SoftmaxCase spec{SoftmaxOp::kForward, DType::kFloat64, 1024, 587};
  const SoftmaxInputs inputs = random_softmax_inputs(spec);
  const GuardedArray input(spec.dtype, inputs.values);
  const GuardedArray output = GuardedArray::of_nans(spec.dtype, inputs.values.size());
  std::array<double, 5> seconds{};
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    require(softmax_forward({input.data(), spec.dtype, {spec.rows, spec.columns}},
                            {output.data(), spec.dtype, {spec.rows, spec.columns}}));
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  const auto right = matches_softmax_reference(spec, inputs, output.read());
  if (!right) throw std::runtime_error(right.message());
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

int time_every_setting() {
  double slowest = 0;
  for (const int lanes : {32, 64}) {
    for (const WarpOrder order : {WarpOrder::kInterleaved, WarpOrder::kGreedy}) {
      require(set_emulator_settings({lanes, order}));
      const double seconds = median_seconds();
      std::printf("%d lanes, %-11s %.3f s\n", lanes,
                  order == WarpOrder::kGreedy ? "greedy" : "interleaved", seconds);
      slowest = std::max(slowest, seconds);
    }
  }
  return slowest < 1 ? 0 : 1;
}

}  // namespace
}  // namespace regraft::kernels::testing

int main() {
  try {
    return regraft::kernels::testing::time_every_setting();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
