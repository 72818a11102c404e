// A Graph on random inputs that also works out each value in fp64, by moving every element, so that
// a plan is held to an answer which shares no code with it.
#pragma once

#include <cstdint>
#include <vector>

#include "regraft/graph.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::testing {

class TracedGraph {
 public:
  using Value = Graph::Value;

  explicit TracedGraph(DType dtype = DType::kFloat32, std::uint64_t seed = 1)
      : dtype_(dtype), seed_(seed) {}

  // Each throws if the graph refuses the operation.
  Value input(const Sizes4& sizes);
  Value mask_input(const Sizes4& sizes, bool boolean);  // Hides about a third of its places.
  Value permute(Value x, const std::array<int, 4>& axes);
  Value matmul(Value left, Value right);
  Value scale(Value x, float factor);
  Value mask(Value x, Value mask);
  Value softmax(Value x, int axis);

  [[nodiscard]] Plan compile(Value result, Fusion fusion = Fusion::kOn) const;
  // Whether the plans with and without fusion both give the fp64 answer, and so each other's.
  [[nodiscard]] ::testing::AssertionResult both_plans_are_right(Value result) const;

 private:
  struct Traced {
    DType dtype;
    Sizes4 sizes;
    std::vector<double> values;

    [[nodiscard]] double at(const Sizes4& place) const;  // Axes of size 1 broadcast.
  };

  template <class Element>
  Value record(Value value, DType dtype, Element element);
  [[nodiscard]] std::vector<double> run(const Plan& plan, const Traced& result) const;

  DType dtype_;
  std::uint64_t seed_;
  Graph graph_;
  std::vector<Traced> traced_;
  std::vector<int> inputs_;
};

}  // namespace regraft::kernels::testing
