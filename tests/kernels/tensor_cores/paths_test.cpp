// The choice of a path at run time, and what is particular to AMD's.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "attention/dispatch.hpp"
#include "testing/attention/run.hpp"

namespace regraft::kernels::testing {
namespace {

using AttentionPaths = DeviceTest;

AttentionCase small_half_case() {
  return {.dtype = DType::kFloat16, .queries = {20}, .keys = {40}, .head_size = 64};
}

// The portable kernels take two. The others take those two as well, to redo a spoiled pass.
std::size_t backward_launches() {
  AttentionRun run(small_half_case(), random_inputs(small_half_case()));
  require(run.forward());
  const LaunchProbe probe;
  require(run.backward());
  return probe.launches().size();
}

TEST_F(AttentionPaths, EachRunsKernelsOfItsOwnAndTheFirstIsTheDefault) {
  const auto paths = attention::paths_of(device());
  std::string names;
  for (const attention::AttentionPath& path : paths) {
    names += path.name + " ";
    const std::size_t by_default = backward_launches();
    const attention::AssumedDevice assumed(path.device);
    EXPECT_EQ(backward_launches() == 2, path.name == "portable") << path.name;
    if (&path == &paths.front()) {
      EXPECT_EQ(backward_launches(), by_default);
    }
  }
  if (device().backend == Backend::kEmulated) {
    EXPECT_EQ(names, device().warp_size == 64 ? "mfma portable " : "wmma mma portable ");
  }
}

// The variable is read once, so this needs a process that has not yet called attention.
TEST_F(AttentionPaths, AVariableForcesOneAndABadNameIsRefused) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto report = [](const char* name) {
    setenv("REGRAFT_ATTENTION_PATH", name, 1);
    const Status status =
        AttentionRun(small_half_case(), random_inputs(small_half_case())).forward();
    const std::string text =
        status.ok() ? std::to_string(backward_launches()) + " launches" : status.message();
    std::fputs(text.c_str(), stderr);
    std::_Exit(0);
  };
  EXPECT_EXIT(report("portable"), ::testing::ExitedWithCode(0), "^2 launches");
  EXPECT_EXIT(
      report("fast"), ::testing::ExitedWithCode(0),
      "attention_forward: REGRAFT_ATTENTION_PATH is 'fast'; the paths of .* are .*portable");
}

// gfx90a's MFMA takes a subnormal for zero. One key here has nearly all the weight, and each of the
// others has a subnormal one in fp16, as has its score's gradient.
TEST_F(AttentionPaths, WeightsThatAreSubnormalInFp16StillCount) {
  const AttentionCase problem{
      .dtype = DType::kFloat16, .queries = {128}, .keys = {256}, .head_size = 8, .scale = 1};
  AttentionInputs inputs = random_inputs(problem);
  inputs.q.fill(0, 128, 1.25);
  inputs.k.fill(0, 255, -1);
  inputs.k.fill(255, 256, 0);
  inputs.v.fill(0, 255, 0.125);
  inputs.v.fill(255, 256, 0);
  inputs.dout.fill(0, 128, 1);
  const AttentionResults reference = reference_attention(problem, inputs);
  on_every_attention_path([&] {
    const AttentionResults results = run_attention(problem, inputs);
    using R = AttentionResults;
    for (const auto tensor : {&R::out, &R::dq, &R::dk, &R::dv}) {
      EXPECT_TRUE(all_close((results.*tensor).values, (reference.*tensor).values, {0, 0.01}));
    }
  });
}

// As in training without loss scaling.
TEST_F(AttentionPaths, OutputGradientsThatAreSubnormalInFp16StillCount) {
  const AttentionCase problem{
      .dtype = DType::kFloat16, .queries = {40}, .keys = {2}, .head_size = 64};
  AttentionInputs inputs = random_inputs(problem);
  inputs.dout.fill(0, 16, 0);
  inputs.dout.fill(16, 40, 0x1p-15);
  const AttentionResults reference = reference_attention(problem, inputs);
  on_every_attention_path([&] {
    EXPECT_TRUE(
        all_close(run_attention(problem, inputs).dv.values, reference.dv.values, {0, 0.01}));
  });
}

// The gain that keeps small gradients from that fate must not cost the large ones.
TEST_F(AttentionPaths, ScoreGradientsInTheThousandsFitFp16) {
  const AttentionCase problem = small_half_case();
  AttentionInputs inputs = random_inputs(problem);
  for (double& value : inputs.dout.values) value *= 2048;
  EXPECT_TRUE(matches_reference(problem, inputs));
}

// Each weight is 1, so dv is a plain sum of dout, and dk cancels to nothing.
TEST_F(AttentionPaths, OnThePortableOneASingleKeyGathersLittleErrorFromManyQueries) {
  const AttentionCase problem{.queries = {519}, .keys = {1}, .group = 4, .head_size = 128};
  const AttentionInputs inputs = random_inputs(problem);
  const AttentionResults reference = reference_attention(problem, inputs);
  const attention::AssumedDevice assumed(attention::paths_of(device()).back().device);
  const AttentionResults results = run_attention(problem, inputs);
  EXPECT_TRUE(all_close(results.dk.values, reference.dk.values, {2e-6}));
  EXPECT_TRUE(all_close(results.dv.values, reference.dv.values, {4e-5}));
}

}  // namespace
}  // namespace regraft::kernels::testing
