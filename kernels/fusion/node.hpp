// The values of a graph, and the inference of their types and sizes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "regraft/graph.hpp"

namespace regraft::kernels::fusion {

enum class Operation : std::uint8_t { kInput, kPermute, kMatmul, kScale, kMask, kSoftmax };

inline constexpr int kNoNode = -1;

// A value as it lies in memory: a strided view of what node `owner` stores contiguously.
struct View {
  int owner = kNoNode;
  DType dtype = DType::kFloat32;
  Sizes4 sizes{};
  Sizes4 strides{};

  [[nodiscard]] View permuted(const std::array<int, 4>& axes) const;
  // Repeats axes of size 1 up to `to`.
  [[nodiscard]] View broadcast(const Sizes4& to) const;
  // Repeats only along the first two axes.
  [[nodiscard]] View batched_like(const View& other) const;
  [[nodiscard]] std::int64_t elements() const { return sizes[0] * sizes[1] * sizes[2] * sizes[3]; }

  [[nodiscard]] OutputTensor<4> at(void* data) const { return {data, dtype, sizes, strides}; }
};

struct Node {
  Operation operation = Operation::kInput;
  int first = kNoNode;  // The operands, which always come earlier.
  int second = kNoNode;
  std::array<int, 4> axes{};  // Of a permute.
  int axis = 0;               // Of a softmax.
  float factor = 1;           // Of a scale.
  View view{};
};

// "matmul 3".
[[nodiscard]] std::string label(const Node& node, std::size_t index);

// Checks `node` as the successor of `earlier`, and fills in its view. An input brings its type and
// sizes.
Status infer(std::span<const Node> earlier, Node& node);

}  // namespace regraft::kernels::fusion
