// Attention in fp32 on tensor cores: its sizes, and the rounding of its sums.
#include <cmath>
#include <vector>

#include "cuda_paths.hpp"

namespace regraft::kernels::testing {
namespace {

TEST_F(CudaPaths, Fp32TakesOddSizesAndEveryMask) {
  int turn = 0;
  for (const int head_size : {3, 30, 129, 255}) {
    for (const DType dtype : {DType::kBool, DType::kFloat32}) {
      ++turn;
      expect_right_under({.queries = {70, 70},
                          .keys = {45, 45},
                          .group = 2,
                          .head_size = head_size,
                          .causal = kAlignments.at(turn % 3),
                          .padding = turn % 4},
                         dtype, {2, 1 + turn % 2, turn % 3 == 0 ? 1 : 70, 45});
    }
  }
}

// Each weight is 1 whatever the scores, so their gradient must cancel to nothing.
TEST_F(CudaPaths, InFp32ASingleKeyGathersNoErrorFromManyQueries) {
  for (const int head_size : {72, 128}) {
    const AttentionCase problem{.queries = {2000}, .keys = {1}, .head_size = head_size};
    const HostTensor dk = run_attention(problem, random_inputs(problem)).dk;
    EXPECT_TRUE(all_close(dk.values, std::vector<double>(head_size), {2e-6}));
  }
}

// Each weight is 1, so dv is a plain sum of dout. With terms of one sign, no error cancels.
TEST_F(CudaPaths, InFp32ALongSumOverQueriesStaysWithinFourRoundings) {
  for (const int head_size : {72, 255}) {
    const AttentionCase problem{.queries = {1000}, .keys = {1}, .group = 2, .head_size = head_size};
    AttentionInputs inputs = random_inputs(problem);
    for (double& x : inputs.dout.values) x = std::abs(x);
    EXPECT_TRUE(all_close(run_attention(problem, inputs).dv.values,
                          reference_attention(problem, inputs).dv.values, {0, 4 * 0x1p-24}));
  }
}

// With one key, lse is a score. Tensor cores round towards zero, which shows in the mean error.
TEST_F(CudaPaths, InFp32DotProductsFallShortByLittle) {
  const AttentionCase problem{.queries = {500}, .keys = {1}, .head_size = 128, .scale = 1};
  AttentionInputs inputs = random_inputs(problem);
  for (HostTensor* tensor : {&inputs.q, &inputs.k}) {
    for (double& x : tensor->values) x = std::abs(x);
  }
  const auto exact = reference_attention(problem, inputs).lse.values;
  const auto lse = run_attention(problem, inputs).lse.values;
  double mean = 0;
  for (int i = 0; i < 500; ++i) mean += (lse[i] / exact[i] - 1) / 500;
  EXPECT_LT(std::abs(mean), 3 * 0x1p-24);
}

// The first key's weight is 1, and each of the others is too small to change a float of 1.
TEST_F(CudaPaths, InFp32ManySmallWeightsCountBesideALargeOne) {
  const AttentionCase problem{.queries = {1}, .keys = {30000}, .head_size = 8, .scale = 1};
  AttentionInputs inputs = random_inputs(problem);
  inputs.q.fill(0, 1, 1);
  inputs.k.fill(0, 1, 0);
  inputs.k.fill(1, 30000, -2.5);
  inputs.v.fill(1, 30000, 0);
  const AttentionResults reference = reference_attention(problem, inputs);
  const AttentionResults results = run_attention(problem, inputs);
  EXPECT_TRUE(all_close(results.out.values, reference.out.values, {0, 2e-6}));
  EXPECT_TRUE(all_close(results.dv.positions(0, 1), reference.dv.positions(0, 1), {0, 2e-6}));
}

// The hidden NaN has the row worked out again, one key at a time.
TEST_F(CudaPaths, InFp32ARecomputedRowGathersNoErrorFromManyKeys) {
  const AttentionCase problem{.queries = {1}, .keys = {30000}, .head_size = 8};
  AttentionInputs inputs = random_inputs(problem);
  for (double& x : inputs.v.values) x = rounded_to(DType::kFloat32, x + 4);
  inputs.mask = random_mask(DType::kBool, {1, 1, 1, 30000});
  inputs.mask->values[3] = 0;
  inputs.v.fill(3, 4, NAN);
  EXPECT_TRUE(all_close(run_attention(problem, inputs).out.values,
                        reference_attention(problem, inputs).out.values, {0, 4e-7}));
}

}  // namespace
}  // namespace regraft::kernels::testing
