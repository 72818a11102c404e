// What is fused, what is declined and why, and that the answer is the same either way.
#include <algorithm>
#include <random>

#include "testing/traced_graph.hpp"

namespace regraft::kernels::testing {
namespace {

using Value = Graph::Value;
using Axes = std::array<int, 4>;

constexpr Axes kTranspose{0, 1, 3, 2};

// Square scores, so that sizes alone rule nothing out.
class Matcher : public DeviceTest {
 protected:
  void expect_declined(Value result, const std::string& reason) const {
    const Plan plan = graph.compile(result);
    EXPECT_EQ(plan.fused(), 0);
    ASSERT_EQ(plan.declined().size(), 1U);
    EXPECT_NE(plan.declined()[0].find(reason), std::string::npos) << plan.declined()[0];
    EXPECT_TRUE(graph.both_plans_are_right(result));
  }

  Value attend(Value logits) { return graph.matmul(graph.softmax(logits, -1), v); }

  TracedGraph graph;
  Value q = graph.input({2, 4, 4, 4});
  Value k = graph.input({2, 4, 4, 4});
  Value v = graph.input({2, 4, 4, 4});
  Value hidden = graph.mask_input({1, 1, 4, 4}, false);
  Value scores = graph.matmul(q, graph.permute(k, kTranspose));
};

TEST_F(Matcher, FusesThePatternIntoOneLaunchWithNoWorkspace) {
  const Value result = attend(graph.mask(graph.scale(graph.scale(scores, 3), 0.25), hidden));
  const Plan plan = graph.compile(result);
  EXPECT_EQ(plan.fused(), 1);
  EXPECT_TRUE(plan.declined().empty());
  EXPECT_EQ(plan.workspace_bytes(), 0U);
  EXPECT_EQ(graph.compile(result, Fusion::kOff).fused(), 0);
  const LaunchProbe probe;
  EXPECT_TRUE(graph.both_plans_are_right(result));
  ASSERT_EQ(probe.launches().size(), 6U + 1U);
  EXPECT_EQ(probe.launches().back().operation, "attention_forward");
}

TEST_F(Matcher, FusesOneAttentionThatFeedsAnother) {
  const Value result = attend(graph.matmul(attend(scores), graph.permute(k, kTranspose)));
  EXPECT_EQ(graph.compile(result).fused(), 2);
  EXPECT_TRUE(graph.both_plans_are_right(result));
}

TEST_F(Matcher, PatternsThatShareAMatmulAreFusedOnce) {
  const Value first = graph.matmul(graph.softmax(scores, 3), graph.permute(k, kTranspose));
  const Value result = attend(first);
  EXPECT_EQ(graph.compile(result).fused(), 1);
  EXPECT_TRUE(graph.both_plans_are_right(result));
}

TEST_F(Matcher, DeclinesAnotherSoftmaxAxis) {
  expect_declined(graph.matmul(graph.softmax(scores, 2), v),
                  "softmax 6 is not fused: it runs along axis 2");
}

TEST_F(Matcher, DeclinesOperandsWhoseHeadAxisIsNotInnermost) {
  expect_declined(attend(graph.matmul(q, k)), "the head axis of k");
  expect_declined(graph.matmul(graph.softmax(scores, 3), graph.permute(v, kTranspose)),
                  "the head axis of v");
}

TEST_F(Matcher, DeclinesOtherStepsBetweenTheProducts) {
  expect_declined(attend(graph.scale(graph.mask(scores, hidden), 2)), "is not the last step");
  expect_declined(attend(graph.mask(graph.mask(scores, hidden), hidden)), "is not the last step");
  expect_declined(attend(graph.permute(scores, kTranspose)), "the scores come from permute");
  expect_declined(attend(q), "the scores come from input 0");
  expect_declined(graph.matmul(v, graph.softmax(scores, 3)), "not the left operand of a matmul");
}

TEST_F(Matcher, DeclinesWhenTheScoresAreNeededAnyway) {
  expect_declined(graph.matmul(attend(scores), scores), "matmul 5 is also used elsewhere");
}

TEST_F(Matcher, DeclinesWhatTheKernelWouldRefuse) {
  const Value wide = graph.input({1, 1, 4, 257});
  const Value logits = graph.scale(graph.matmul(wide, graph.permute(wide, kTranspose)), 0.01F);
  expect_declined(attend(logits), "has a head size that is 257");
}

// Builds graphs that are attention, or miss it by a permutation, an axis or the order of two steps.
class RandomGraph {
 public:
  explicit RandomGraph(std::uint64_t seed)
      : graph(seed % 4 == 0 ? DType::kFloat16 : DType::kFloat32, seed * 16), random_(seed) {}

  Value build(bool equal_sizes) {
    const std::int64_t common = 2 + pick(3);
    const auto size = [&] { return equal_sizes ? common : 1 + pick(5); };
    const Sizes4 shape{size(), size(), size(), size()};
    const auto [batch, heads, queries, keys] = shape;
    const std::int64_t depth = size();
    const Value q = operand({batch, heads, queries, depth}, 3);
    Value x = graph.matmul(q, operand({or_one(batch), or_one(heads), depth, keys}, 2));
    if (!one_in(4)) x = graph.scale(x, one_in(3) ? -0.5F : 0.7F);
    if (one_in(2)) {
      const Sizes4 sizes{or_one(batch), or_one(heads), or_one(queries), or_one(keys)};
      x = graph.mask(x, graph.mask_input(sizes, one_in(2)));
    }
    if (one_in(10)) x = graph.scale(x, 0.5F);
    if (equal_sizes && one_in(10)) x = graph.permute(x, any_axes());
    x = graph.softmax(x, one_in(5) ? pick(4) : -1);
    x = graph.matmul(x, operand({or_one(batch), or_one(heads), keys, size()}, 3));
    return one_in(3) ? graph.permute(x, any_axes()) : x;
  }

  TracedGraph graph;

 private:
  int pick(int count) { return static_cast<int>(random_() % count); }
  bool one_in(int count) { return pick(count) == 0; }
  std::int64_t or_one(std::int64_t size) { return one_in(5) ? 1 : size; }

  Axes any_axes() {
    Axes axes{0, 1, 2, 3};
    for (int i = 3; i > 0; --i) std::swap(axes[i], axes[pick(i + 1)]);
    return axes;
  }

  // A value of `sizes`, stored with its axes in a random order that mostly ends in `head_axis`.
  Value operand(const Sizes4& sizes, int head_axis) {
    Axes axes = any_axes();
    if (!one_in(6)) std::iter_swap(std::ranges::find(axes, 3), axes.begin() + head_axis);
    Sizes4 stored{};
    for (std::size_t i = 0; i < 4; ++i) stored[axes[i]] = sizes[i];
    const Value value = graph.input(stored);
    return graph.permute(one_in(5) ? graph.scale(value, 0.5F) : value, axes);
  }

  std::mt19937_64 random_;
};

TEST_F(Matcher, FusedAndUnfusedAgreeOnRandomGraphs) {
  for (const bool equal_sizes : {false, true}) {
    int fused = 0;
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
      RandomGraph random(seed);
      const Value result = random.build(equal_sizes);
      const Plan plan = random.graph.compile(result);
      fused += plan.fused();
      ASSERT_EQ(plan.fused() + plan.declined().size(), 1U) << "seed " << seed;
      ASSERT_TRUE(random.graph.both_plans_are_right(result)) << "seed " << seed;
    }
    EXPECT_GT(fused, 40) << "too few graphs were fused to show anything";
    EXPECT_LT(fused, 120) << "too few graphs were declined to show anything";
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
