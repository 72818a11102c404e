// A launch that the device refuses must fail the attention call that made it, and no other.
#include <string>

#include "testing/attention/run.hpp"

namespace regraft::kernels::testing {
namespace {

class Pytorch194100 : public DeviceTest {
 protected:
  void expect_failures_reported(Layout layout, Status (AttentionRun::*call)(Stream),
                                const std::string& operation) {
    const AttentionCase usual{.dtype = DType::kFloat16,
                              .layout = layout,
                              .queries = {9, 9},
                              .keys = {12, 12},
                              .head_size = 64,
                              .causal = Causal::kBottomRight};
    break_each_launch(usual, call, operation);
    if (device().backend != Backend::kCuda) return;
    // There, these have launches of their own.
    AttentionCase single = usual;
    single.dtype = DType::kFloat32;
    AttentionCase wide = usual;
    wide.head_size = 256;
    AttentionCase decoding = usual;
    decoding.queries = {1, 1};
    decoding.keys = {9000, 9000};
    for (const AttentionCase& problem : {single, wide, decoding}) {
      break_each_launch(problem, call, operation);
    }
  }

  // After each, the same call must work as if nothing had happened.
  static void break_each_launch(const AttentionCase& problem, Status (AttentionRun::*call)(Stream),
                                const std::string& operation) {
    SCOPED_TRACE(describe(problem));
    const AttentionInputs inputs = random_inputs(problem);
    on_every_attention_path([&] {
      AttentionRun run(problem, inputs);
      ASSERT_TRUE(completes(run.forward()));
      LaunchProbe probe;
      ASSERT_TRUE(completes((run.*call)({})));
      const std::size_t launches = probe.launches().size();
      ASSERT_GT(launches, 0U);
      for (std::size_t i = 0; i < launches; ++i) {
        probe.break_launch(i);
        EXPECT_TRUE(
            fails_with((run.*call)({}), StatusCode::kLaunchFailed, (operation + ": ").c_str()))
            << "launch " << i << " of " << operation;
        EXPECT_TRUE(completes((run.*call)({})));
      }
      ASSERT_TRUE(completes(run.backward()));
      EXPECT_EQ(
          describe_mismatch(problem.dtype, run.results(), reference_attention(problem, inputs)),
          "");
    });
  }
};

TEST_F(Pytorch194100, Forward) {
  expect_failures_reported(Layout::kRowsOuter, &AttentionRun::forward, "attention_forward");
}

TEST_F(Pytorch194100, Backward) {
  expect_failures_reported(Layout::kRowsOuter, &AttentionRun::backward, "attention_backward");
}

TEST_F(Pytorch194100, VarlenForward) {
  expect_failures_reported(Layout::kPacked, &AttentionRun::forward, "attention_varlen_forward");
}

TEST_F(Pytorch194100, VarlenBackward) {
  expect_failures_reported(Layout::kPacked, &AttentionRun::backward, "attention_varlen_backward");
}

}  // namespace
}  // namespace regraft::kernels::testing
