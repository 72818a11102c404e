// Shape inference, and what a plan refuses to run on.
#include <cmath>

#include "testing/traced_graph.hpp"

namespace regraft::kernels::testing {
namespace {

constexpr DType kFloat = DType::kFloat32;

// Whether the graph that `build` makes around an fp32 [2, 3, 4, 5] is refused with `text`.
::testing::AssertionResult spoilt_by(Graph::Value (*build)(Graph&, Graph::Value),
                                     const char* text) {
  Graph graph;
  const Graph::Value result = graph.scale(build(graph, graph.input(kFloat, {2, 3, 4, 5})), 2);
  return fails_with(graph.compile(result).status(), StatusCode::kInvalidArgument, text);
}

TEST(GraphSizes, FollowPermutesAndBroadcastProducts) {
  Graph graph;
  const auto x = graph.permute(graph.input(kFloat, {4, 1, 5, 2}), {3, 1, 0, 2});
  EXPECT_EQ(require(graph.sizes_of(x)), (Sizes4{2, 1, 4, 5}));
  const auto y = graph.softmax(graph.matmul(x, graph.input(kFloat, {1, 3, 5, 7})), -1);
  EXPECT_EQ(require(graph.sizes_of(y)), (Sizes4{2, 3, 4, 7}));
}

TEST(GraphSizes, TheFirstErrorNamesItsOperationAndSizes) {
  EXPECT_TRUE(spoilt_by([](Graph& g, auto x) { return g.matmul(x, x); },
                        "matmul 1: fp32 [2, 3, 4, 5] and fp32 [2, 3, 4, 5] differ in the axis"));
  EXPECT_TRUE(spoilt_by([](Graph& g, auto x) { return g.matmul(x, g.input(kFloat, {2, 2, 5, 1})); },
                        "a leading axis"));
  EXPECT_TRUE(spoilt_by(
      [](Graph& g, auto x) { return g.matmul(x, g.input(DType::kFloat16, {2, 3, 5, 1})); },
      "differ in type"));
  EXPECT_TRUE(spoilt_by([](Graph& g, auto x) { return g.permute(x, {0, 1, 1, 3}); },
                        "permute 1: [0, 1, 1, 3] is not an order"));
  EXPECT_TRUE(spoilt_by([](Graph& g, auto x) { return g.softmax(x, 4); }, "no axis 4"));
  EXPECT_TRUE(spoilt_by([](Graph& g, auto x) { return g.scale(x, NAN); }, "not finite"));
  EXPECT_TRUE(
      spoilt_by([](Graph& g, auto x) { return g.mask(x, g.input(DType::kBool, {1, 1, 5, 4})); },
                "does not broadcast"));
  EXPECT_TRUE(
      spoilt_by([](Graph& g, auto x) { return g.mask(x, g.input(DType::kFloat16, {1, 1, 1, 1})); },
                "is not boolean"));
  EXPECT_TRUE(spoilt_by([](Graph& g, auto x) { return g.mask(x, {9}); }, "has no value 9"));
}

TEST(GraphSizes, InputsAndGraphsHaveLimits) {
  EXPECT_TRUE(spoilt_by([](Graph& g, auto) { return g.input(DType::kBool, {1, 1, 1, 1}); },
                        "can only be a mask"));
  EXPECT_TRUE(
      spoilt_by([](Graph& g, auto) { return g.input(DType::kFloat64, {1, 1, 1, 1}); }, "fp64"));
  EXPECT_TRUE(spoilt_by([](Graph& g, auto) { return g.input(kFloat, {1, 0, 1, 1}); }, "elements"));
  EXPECT_TRUE(
      spoilt_by([](Graph& g, auto) { return g.input(kFloat, {1 << 30, 1 << 30, 16, 1}); }, "2^48"));
  EXPECT_TRUE(spoilt_by(
      [](Graph& g, auto x) {
        for (int i = 0; i < 4096; ++i) x = g.scale(x, 1);
        return x;
      },
      "over 4096 values"));
}

using GraphRun = DeviceTest;

TEST_F(GraphRun, AnInputOrAPermutationIsCopied) {
  TracedGraph graph;
  const auto x = graph.input({2, 3, 4, 50});
  EXPECT_TRUE(graph.both_plans_are_right(graph.permute(x, {2, 0, 3, 1})));
  EXPECT_TRUE(graph.both_plans_are_right(x));
}

TEST_F(GraphRun, RefusesWrongTensorsBeforeAnyLaunch) {
  Graph graph;
  const Sizes4 sizes{1, 1, 2, 2};
  const Plan plan =
      require(graph.compile(graph.softmax(graph.scale(graph.input(kFloat, sizes), 2), 3)));
  const GuardedArray memory(kFloat, std::vector<double>(12));
  const OutputTensor<4> in(memory.data(), kFloat, sizes);
  const OutputTensor<4> out(memory.data<float>() + 4, kFloat, sizes);
  const Workspace workspace{memory.data<float>() + 8, 16};
  const LaunchProbe probe;
  const auto refused = [&](const std::vector<InputTensor<4>>& inputs, Workspace room,
                           const char* text) {
    return fails_with(plan.run(inputs, out, room), StatusCode::kInvalidArgument, text);
  };
  EXPECT_TRUE(refused({}, workspace, "Plan::run: the graph has 1 inputs, not 0"));
  EXPECT_TRUE(refused({{in.data, kFloat, {1, 1, 4, 1}}}, workspace,
                      "inputs[0] [1, 1, 4, 1] of fp32 is not the graph's [1, 1, 2, 2]"));
  EXPECT_TRUE(refused({{in.data, kFloat, sizes, {4, 4, 1, 2}}}, workspace, "not contiguous"));
  EXPECT_TRUE(refused({{nullptr, kFloat, sizes}}, workspace, "null pointer"));
  EXPECT_TRUE(refused({out}, workspace, "overlaps inputs[0]"));
  EXPECT_TRUE(refused({in}, {}, "workspace has 0 bytes, but needs 16"));
  EXPECT_TRUE(probe.launches().empty());
  EXPECT_TRUE(completes(plan.run(std::array<InputTensor<4>, 1>{in}, out, workspace)));
}

}  // namespace
}  // namespace regraft::kernels::testing
