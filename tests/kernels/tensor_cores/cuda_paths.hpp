// The fixture of the tests that only CUDA's tensor-core paths can run.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "attention/dispatch.hpp"
#include "attention/fast_path.hpp"
#include "testing/attention/run.hpp"

namespace regraft::kernels::testing {

inline constexpr std::array kAlignments{Causal::kNone, Causal::kTopLeft, Causal::kBottomRight};

class CudaPaths : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    if (device().compute_capability < 80) GTEST_SKIP() << "these kernels start at sm_80";
  }

  // On both generations' kernels. The portable ones redo a backward pass that ends in NaN, which
  // would hide a fault, so that must not have happened.
  void expect_right(const AttentionCase& problem, const AttentionInputs& inputs) {
    const AttentionResults reference = reference_attention(problem, inputs);
    for (attention::AttentionPath path : attention::fast::paths_of(device())) {
      SCOPED_TRACE(describe(problem) + " on " + path.name);
      path.device.multiprocessors = 2;
      const attention::AssumedDevice assumed(path.device);
      AttentionRun run(problem, inputs);
      ASSERT_TRUE(completes(run.forward()));
      const LaunchProbe probe;
      ASSERT_TRUE(completes(run.backward()));
      EXPECT_EQ(describe_mismatch(problem.dtype, run.results(), reference), "");
      if (probe.launches().size() > 2) {  // The portable kernels alone have two, and no flag.
        EXPECT_EQ(run.workspace().read<int>()[0], 0) << "it was redone";
      } else {
        EXPECT_NE(path.name, "hopper") << "the portable kernels took it";
      }
    }
  }

  void expect_right(const AttentionCase& problem) { expect_right(problem, random_inputs(problem)); }

  void expect_right_under(const AttentionCase& problem, DType dtype,
                          const std::array<std::int64_t, 4>& sizes) {
    SCOPED_TRACE(std::string(name_of(dtype)) + " mask " + ::testing::PrintToString(sizes));
    AttentionInputs inputs = random_inputs(problem);
    inputs.mask = random_mask(dtype, sizes);
    expect_right(problem, inputs);
  }

  static AttentionCase decoding(int keys) {
    return {.dtype = DType::kBFloat16, .queries = {1}, .keys = {keys}, .group = 5, .head_size = 64};
  }

  // Returns the shape of the launch.
  static LaunchShape expect_right_forward(const AttentionCase& problem) {
    const AttentionInputs inputs = random_inputs(problem);
    AttentionRun run(problem, inputs);
    const LaunchProbe probe;
    EXPECT_TRUE(completes(run.forward()));
    const AttentionResults reference = reference_attention(problem, inputs);
    EXPECT_EQ(describe_mismatch(problem.dtype, with_gradients(run.results(), reference), reference),
              "")
        << describe(problem);
    return probe.launches().back().shape;
  }

  static AttentionResults with_gradients(const AttentionResults& forward,
                                         const AttentionResults& backward) {
    return {forward.out, forward.lse, backward.dq, backward.dk, backward.dv};
  }

  [[nodiscard]] DeviceProperties without_clusters() const {
    DeviceProperties older = device();
    older.max_blocks_per_cluster = 1;
    return older;
  }
};

}  // namespace regraft::kernels::testing
