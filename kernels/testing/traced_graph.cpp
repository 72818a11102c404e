#include "testing/traced_graph.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace regraft::kernels::testing {
namespace {

std::size_t elements_in(const Sizes4& sizes) { return sizes[0] * sizes[1] * sizes[2] * sizes[3]; }

Sizes4 with(Sizes4 place, int axis, std::int64_t index) {
  place[axis] = index;
  return place;
}

}  // namespace

double TracedGraph::Traced::at(const Sizes4& place) const {
  std::int64_t index = 0;
  for (std::size_t axis = 0; axis < 4; ++axis)
    index = index * sizes[axis] + place[axis] % sizes[axis];
  return values[index];
}

template <class Element>
TracedGraph::Value TracedGraph::record(Value value, DType dtype, Element element) {
  Traced result{dtype, require(graph_.sizes_of(value)), {}};
  const auto [a, b, c, d] = result.sizes;
  for (std::int64_t i = 0; i < a * b * c * d; ++i) {
    result.values.push_back(element(Sizes4{i / d / c / b, i / d / c % b, i / d % c, i % d}));
  }
  traced_.push_back(std::move(result));
  return value;
}

TracedGraph::Value TracedGraph::input(const Sizes4& sizes) {
  const Traced random{dtype_, sizes, random_values(dtype_, elements_in(sizes), seed_++)};
  const Value value = graph_.input(dtype_, sizes);
  inputs_.push_back(value.index);
  return record(value, dtype_, [&](const Sizes4& place) { return random.at(place); });
}

TracedGraph::Value TracedGraph::mask_input(const Sizes4& sizes, bool boolean) {
  const Traced random{dtype_, sizes, random_values(dtype_, elements_in(sizes), seed_++)};
  const DType dtype = boolean ? DType::kBool : dtype_;
  const Value value = graph_.input(dtype, sizes);
  inputs_.push_back(value.index);
  return record(value, dtype, [&](const Sizes4& place) -> double {
    if (random.at(place) < -0.33) return -INFINITY;
    return boolean ? 0 : random.at(place);
  });
}

TracedGraph::Value TracedGraph::permute(Value x, const std::array<int, 4>& axes) {
  return record(graph_.permute(x, axes), traced_[x.index].dtype, [&](const Sizes4& place) {
    Sizes4 source{};
    for (std::size_t i = 0; i < 4; ++i) source[axes[i]] = place[i];
    return traced_[x.index].at(source);
  });
}

TracedGraph::Value TracedGraph::matmul(Value left, Value right) {
  return record(graph_.matmul(left, right), dtype_, [&](const Sizes4& place) {
    double sum = 0;
    for (std::int64_t i = 0; i < traced_[left.index].sizes[3]; ++i) {
      sum += traced_[left.index].at(with(place, 3, i)) * traced_[right.index].at(with(place, 2, i));
    }
    return sum;
  });
}

TracedGraph::Value TracedGraph::scale(Value x, float factor) {
  return record(graph_.scale(x, factor), dtype_,
                [&](const Sizes4& place) { return traced_[x.index].at(place) * factor; });
}

TracedGraph::Value TracedGraph::mask(Value x, Value mask) {
  return record(graph_.mask(x, mask), dtype_, [&](const Sizes4& place) {
    return traced_[x.index].at(place) + traced_[mask.index].at(place);
  });
}

TracedGraph::Value TracedGraph::softmax(Value x, int axis) {
  const int along = (axis + 4) % 4;
  return record(graph_.softmax(x, axis), dtype_, [&](const Sizes4& place) {
    const Traced& in = traced_[x.index];
    double sum = 0;
    for (std::int64_t i = 0; i < in.sizes[along]; ++i)
      sum += std::exp(in.at(with(place, along, i)));
    return sum == 0 ? 0 : std::exp(in.at(place)) / sum;
  });
}

Plan TracedGraph::compile(Value result, Fusion fusion) const {
  return require(graph_.compile(result, fusion));
}

std::vector<double> TracedGraph::run(const Plan& plan, const Traced& result) const {
  std::deque<GuardedArray> numbers;
  std::deque<GuardedBuffer> booleans;
  std::vector<InputTensor<4>> tensors;
  for (const int index : inputs_) {
    const Traced& in = traced_[index];
    std::vector<std::uint8_t> attends(in.values.size());
    std::ranges::transform(in.values, attends.begin(), [](double bias) { return bias == 0; });
    tensors.emplace_back(in.dtype == DType::kBool
                             ? booleans.emplace_back(attends).data()
                             : numbers.emplace_back(in.dtype, in.values).data(),
                         in.dtype, in.sizes);
  }
  const GuardedArray output = GuardedArray::of_nans(dtype_, result.values.size());
  const GuardedBuffer workspace(std::vector<std::uint8_t>(plan.workspace_bytes(), 0xff));
  require(plan.run(tensors, {output.data(), dtype_, result.sizes},
                   {workspace.data(), plan.workspace_bytes()}));
  require(synchronize());
  return output.read();
}

::testing::AssertionResult TracedGraph::both_plans_are_right(Value result) const {
  const Traced& expected = traced_[result.index];
  double largest = 1;
  for (const double value : expected.values) largest = std::max(largest, std::abs(value));
  const Tolerance tolerance{largest * (dtype_ == DType::kFloat32 ? 1e-5 : 4 * epsilon_of(dtype_))};
  for (const Fusion fusion : {Fusion::kOff, Fusion::kOn}) {
    auto close = all_close(run(compile(result, fusion), expected), expected.values, tolerance);
    if (!close) return close << (fusion == Fusion::kOn ? ", with fusion" : ", without fusion");
  }
  return ::testing::AssertionSuccess();
}

}  // namespace regraft::kernels::testing
