// Masks of every kind, and what must not get past them.
#include <cfloat>
#include <cmath>

#include "testing/attention/run.hpp"

namespace regraft::kernels::testing {
namespace {

using AttentionMasking = DeviceTest;

constexpr std::array kNonFinite{double{NAN}, double{INFINITY}};

// With q = k = 0 and v = 1, 2, 3..., each output is the mean of the keys that its query sees.
std::vector<double> means_of_visible_keys(int queries, int keys, Causal causal) {
  const AttentionCase problem{
      .queries = {queries}, .keys = {keys}, .head_size = 1, .causal = causal};
  AttentionInputs inputs = random_inputs(problem);
  inputs.q.fill(0, queries, 0);
  inputs.k.fill(0, keys, 0);
  for (int j = 0; j < keys; ++j) inputs.v.values[j] = j + 1;
  return run_attention(problem, inputs).out.values;
}

TEST_F(AttentionMasking, CausalAlignments) {
  constexpr Tolerance kClose{1e-6};
  EXPECT_TRUE(all_close(means_of_visible_keys(2, 5, Causal::kTopLeft), {1, 1.5}, kClose));
  EXPECT_TRUE(all_close(means_of_visible_keys(2, 5, Causal::kBottomRight), {2.5, 3}, kClose));
  EXPECT_TRUE(
      all_close(means_of_visible_keys(5, 2, Causal::kTopLeft), {1, 1.5, 1.5, 1.5, 1.5}, kClose));
  EXPECT_TRUE(
      all_close(means_of_visible_keys(5, 2, Causal::kBottomRight), {0, 0, 0, 1, 1.5}, kClose));
  EXPECT_TRUE(all_close(means_of_visible_keys(1, 5, Causal::kTopLeft), {1}, kClose));
  EXPECT_TRUE(all_close(means_of_visible_keys(1, 5, Causal::kBottomRight), {3}, kClose));
}

TEST_F(AttentionMasking, BooleanAndAdditiveMasksBroadcastAlongAnyAxis) {
  const AttentionCase problem{
      .dtype = DType::kFloat16, .queries = {6, 6}, .keys = {67, 67}, .group = 3};
  AttentionInputs inputs = random_inputs(problem);
  for (const DType dtype : {DType::kBool, DType::kFloat16, DType::kFloat32}) {
    for (const auto& sizes :
         {std::array<std::int64_t, 4>{2, 3, 6, 67}, {1, 1, 6, 67}, {2, 1, 1, 67}, {1, 3, 6, 1}}) {
      inputs.mask = random_mask(dtype, sizes);
      EXPECT_TRUE(matches_reference(problem, inputs)) << name_of(dtype) << " mask";
    }
  }
}

TEST_F(AttentionMasking, AMaskCombinesWithCausalityAndPacking) {
  const AttentionCase problem{.dtype = DType::kBFloat16,
                              .layout = Layout::kPacked,
                              .queries = {70, 2, 0},
                              .keys = {9, 68, 3},
                              .head_size = 64,
                              .causal = Causal::kBottomRight};
  AttentionInputs inputs = random_inputs(problem);
  inputs.mask = random_mask(DType::kBFloat16, {3, 1, 70, 68});
  EXPECT_TRUE(matches_reference(problem, inputs));
}

TEST_F(AttentionMasking, AMaskMayHaveAnyStrides) {
  const AttentionCase problem{.queries = {5}, .keys = {5}};
  AttentionInputs inputs = random_inputs(problem);
  const HostMask stored = inputs.mask.emplace(random_mask(DType::kBool, {1, 1, 5, 5}));
  AttentionRun run(problem, inputs);
  run.options.mask.value().strides = {0, 0, 1, 5};
  ASSERT_TRUE(completes(run.forward()));
  ASSERT_TRUE(completes(run.backward()));
  for (int i = 0; i < 25; ++i) inputs.mask->values[i] = stored.values[i % 5 * 5 + i / 5];
  EXPECT_EQ(describe_mismatch(problem.dtype, run.results(), reference_attention(problem, inputs)),
            "");
}

// pytorch/pytorch#103963 gave NaN.
TEST_F(AttentionMasking, FullyMaskedRowsAreZero) {
  const AttentionCase problem{.queries = {8}, .keys = {8}, .head_size = 8};
  AttentionInputs inputs = random_inputs(problem);
  HostMask& mask = inputs.mask.emplace(HostMask{DType::kBool, {1, 1, 8, 8}, {}});
  for (int i = 0; i < 64; ++i) mask.values.push_back(i / 8 < 4 && i % 8 < 4 ? 1 : 0);
  const AttentionResults results = run_attention(problem, inputs);
  for (const HostTensor* tensor : {&results.out, &results.dq, &results.dk, &results.dv}) {
    EXPECT_EQ(tensor->positions(4, 8), std::vector<double>(32));
  }
  EXPECT_EQ(results.lse.positions(4, 8), std::vector<double>(4, INFINITY));
  EXPECT_TRUE(matches_reference(problem, inputs));
}

// Many models mask with the lowest finite number. In fp32 it swallows the scores, so a row that has
// nothing else attends to all its keys alike.
TEST_F(AttentionMasking, ARowOfLowestValuesHasUniformWeightsInBothPasses) {
  const AttentionCase problem{.queries = {2}, .keys = {70}};
  AttentionInputs inputs = random_inputs(problem);
  inputs.mask = HostMask{DType::kFloat32, {1, 1, 2, 1}, {0, -FLT_MAX}};
  EXPECT_TRUE(matches_reference(problem, inputs));
}

TEST_F(AttentionMasking, NonFiniteValuesBehindAMaskChangeNothing) {
  const AttentionCase problem{.dtype = DType::kFloat16, .queries = {6}, .keys = {70}};
  for (const double poison : kNonFinite) {
    for (const DType dtype : {DType::kBool, DType::kFloat32}) {
      AttentionInputs inputs = random_inputs(problem);
      HostMask& mask = inputs.mask.emplace(random_mask(dtype, {1, 1, 6, 70}));
      for (int i = 0; i < 6 * 70; ++i) {
        if (i / 70 == 2 || i % 70 == 3) mask.values[i] = dtype == DType::kBool ? 0 : -INFINITY;
      }
      for (HostTensor* tensor : {&inputs.q, &inputs.dout}) tensor->fill(2, 3, poison);
      for (HostTensor* tensor : {&inputs.k, &inputs.v}) tensor->fill(3, 4, poison);
      EXPECT_TRUE(matches_reference(problem, inputs));
    }
  }
}

TEST_F(AttentionMasking, NonFiniteValuesThatCausalityHidesFromEveryoneChangeNothing) {
  for (const int head_size : {64, 128}) {
    for (const double poison : kNonFinite) {
      const AttentionCase extra_keys{.dtype = DType::kBFloat16,
                                     .queries = {21},
                                     .keys = {70},
                                     .head_size = head_size,
                                     .causal = Causal::kTopLeft};
      AttentionInputs inputs = random_inputs(extra_keys);
      for (HostTensor* tensor : {&inputs.k, &inputs.v}) tensor->fill(21, 70, poison);
      EXPECT_TRUE(matches_reference(extra_keys, inputs));

      const AttentionCase extra_queries{.dtype = DType::kFloat16,
                                        .queries = {70},
                                        .keys = {21},
                                        .head_size = head_size,
                                        .causal = Causal::kBottomRight};
      inputs = random_inputs(extra_queries);
      for (HostTensor* tensor : {&inputs.q, &inputs.dout}) tensor->fill(0, 49, poison);
      EXPECT_TRUE(matches_reference(extra_queries, inputs));
    }
  }
}

// Puts NaN at one position of one input. The `clean` results must stay as they were over `range`,
// and dq at that position must be NaN: what is not masked must not look clean.
void expect_contained(const AttentionCase& problem, HostTensor AttentionInputs::* input,
                      int position, std::initializer_list<HostTensor AttentionResults::*> clean,
                      std::pair<int, int> range) {
  AttentionInputs inputs = random_inputs(problem);
  const AttentionResults reference = reference_attention(problem, inputs);
  (inputs.*input).fill(position, position + 1, NAN);
  on_every_attention_path([&] {
    const AttentionResults results = run_attention(problem, inputs);
    const auto [first, end] = range;
    for (const auto tensor : clean) {
      EXPECT_TRUE(all_close((results.*tensor).positions(first, end),
                            (reference.*tensor).positions(first, end), {0.01}))
          << describe(problem);
    }
    EXPECT_TRUE(std::isnan(results.dq.positions(position, position + 1)[0])) << describe(problem);
  });
}

TEST_F(AttentionMasking, ANanInTheFutureDoesNotReachThePast) {
  using In = AttentionInputs;
  using Out = AttentionResults;
  for (const int head_size : {64, 128}) {
    const AttentionCase problem{.dtype = DType::kFloat16,
                                .queries = {40},
                                .keys = {40},
                                .head_size = head_size,
                                .causal = Causal::kTopLeft};
    expect_contained(problem, &In::k, 25, {&Out::out, &Out::lse, &Out::dq}, {0, 25});
    expect_contained(problem, &In::v, 25, {&Out::out, &Out::lse, &Out::dq}, {0, 25});
    expect_contained(problem, &In::q, 25, {&Out::out, &Out::dq, &Out::dk, &Out::dv}, {26, 40});
    expect_contained(problem, &In::dout, 25, {&Out::dq, &Out::dk, &Out::dv}, {26, 40});
  }
}

TEST_F(AttentionMasking, ANanStaysInItsOwnSequence) {
  using In = AttentionInputs;
  using Out = AttentionResults;
  for (const Layout layout : {Layout::kRowsOuter, Layout::kPacked}) {
    const AttentionCase problem{.dtype = DType::kFloat16,
                                .layout = layout,
                                .queries = {11, 11},
                                .keys = {11, 11},
                                .head_size = 64};
    for (const auto input : {&In::q, &In::k, &In::v, &In::dout}) {
      expect_contained(problem, input, 11, {&Out::out, &Out::dq, &Out::dk, &Out::dv}, {0, 11});
      expect_contained(problem, input, 10, {&Out::out, &Out::dq, &Out::dk, &Out::dv}, {11, 22});
    }
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
