// A graph that has the shape of attention is fused only as what it really computes.
#include <algorithm>

#include "testing/traced_graph.hpp"

namespace regraft::kernels::testing {
namespace {

using Pytorch115038 = DeviceTest;
using Axes = std::array<int, 4>;

constexpr Axes kHeadsFirst{0, 2, 1, 3};
constexpr Axes kHeadsFirstTransposed{0, 2, 3, 1};

// The reported model, on inputs of [batch, sequence, heads, head size].
Graph::Value model(TracedGraph& graph, const Sizes4& sizes, const Axes& key_axes,
                   int softmax_axis) {
  const auto q = graph.permute(graph.input(sizes), kHeadsFirst);
  const auto k = graph.permute(graph.input(sizes), key_axes);
  const auto v = graph.permute(graph.input(sizes), kHeadsFirst);
  return graph.matmul(graph.softmax(graph.scale(graph.matmul(q, k), 0.25), softmax_axis), v);
}

TEST_F(Pytorch115038, TheReportedModelIsFusedAndRight) {
  TracedGraph graph;
  const auto result = model(graph, {1, 4, 1, 16}, kHeadsFirstTransposed, -1);
  EXPECT_EQ(graph.compile(result).fused(), 1);
  EXPECT_TRUE(graph.both_plans_are_right(result));
}

TEST_F(Pytorch115038, AsManyHeadsAsPositions) {
  TracedGraph graph;
  EXPECT_TRUE(graph.both_plans_are_right(model(graph, {1, 4, 4, 16}, kHeadsFirstTransposed, -1)));
}

TEST_F(Pytorch115038, EveryPermutationOfTheKeysWhenAllAxesAreEquallyLong) {
  Axes axes{0, 1, 2, 3};
  do {
    TracedGraph graph;
    const auto result = model(graph, {4, 4, 4, 4}, axes, -1);
    EXPECT_TRUE(graph.both_plans_are_right(result));
    EXPECT_EQ(graph.compile(result).fused(), axes[2] == 3 ? 1 : 0);
  } while (std::ranges::next_permutation(axes).found);
}

TEST_F(Pytorch115038, ASoftmaxAlongAnotherAxisIsDeclined) {
  for (const int axis : {0, 1, 2}) {
    TracedGraph graph;
    const auto result = model(graph, {2, 4, 4, 16}, kHeadsFirstTransposed, axis);
    EXPECT_TRUE(graph.both_plans_are_right(result));
    EXPECT_EQ(graph.compile(result).declined().size(), 1U);
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
