// A small graph of operations on tensors of four axes, which compiles to a plan. The plan runs the
// attention kernel wherever the graph spells out matmul(softmax(mask(scale(matmul(q, k^T)))), v),
// and one kernel an operation elsewhere. Fusing changes results only by rounding, and by ignoring
// non-finite values that a mask hides.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "regraft/status.hpp"
#include "regraft/stream.hpp"
#include "regraft/tensor.hpp"

namespace regraft::kernels {

namespace fusion {
struct Node;
struct Program;
}  // namespace fusion

using Sizes4 = std::array<std::int64_t, 4>;

enum class Fusion : std::uint8_t { kOn, kOff };

// Immutable and cheap to copy. Threads may run one plan at once, each with its own workspace.
class Plan {
 public:
  // How many attention patterns were fused.
  [[nodiscard]] int fused() const;
  // With fusion on, why each softmax that still runs on its own was not.
  [[nodiscard]] const std::vector<std::string>& declined() const;
  // Room for the intermediate values.
  [[nodiscard]] std::size_t workspace_bytes() const;

  // Takes one tensor for each of the graph's inputs, in order. All tensors are contiguous.
  Status run(std::span<const InputTensor<4>> inputs, const OutputTensor<4>& output,
             Workspace workspace, Stream stream = {}) const;

 private:
  friend class Graph;
  explicit Plan(std::shared_ptr<const fusion::Program> program);

  std::shared_ptr<const fusion::Program> program_;
};

// Each operation infers its result's sizes. The first that cannot spoils the graph, and sizes_of()
// and compile() then return its error, so that operations can be nested without a check on each.
// A graph holds up to 4,096 values of 1 to 2^48 elements.
class Graph {
 public:
  // Means something only to the graph that returned it.
  struct Value {
    int index = -1;
  };

  Graph();
  Graph(const Graph& other);
  Graph& operator=(const Graph& other);
  ~Graph();

  // fp16, bf16 or fp32; or boolean, for a mask.
  [[nodiscard]] Value input(DType dtype, const Sizes4& sizes);
  // Axis i of the result is axis axes[i] of x. Nothing is copied.
  [[nodiscard]] Value permute(Value x, const std::array<int, 4>& axes);
  // Over the last two axes. The first two broadcast.
  [[nodiscard]] Value matmul(Value left, Value right);
  [[nodiscard]] Value scale(Value x, float factor);
  // `mask` broadcasts to x, and means what AttentionOptions::mask does: a hidden place becomes
  // -infinity.
  [[nodiscard]] Value mask(Value x, Value mask);
  // A negative axis counts from the end. A line of nothing but -infinity gives zeros.
  [[nodiscard]] Value softmax(Value x, int axis);

  Result<Sizes4> sizes_of(Value value) const;
  // Leaves out whatever `result` does not depend on. Needs no device.
  Result<Plan> compile(Value result, Fusion fusion = Fusion::kOn) const;

 private:
  Value add(fusion::Node node);
  Status check(Value value) const;

  std::vector<fusion::Node> nodes_;
  Status status_;
};

}  // namespace regraft::kernels
