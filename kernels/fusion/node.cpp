#include "fusion/node.hpp"

#include <algorithm>
#include <cmath>

#include "attention/argument.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::fusion {
namespace {

using attention::describe;

constexpr std::int64_t kMaxElements = std::int64_t{1} << 48;

Status cannot_infer(const std::string& cause) { return {StatusCode::kInvalidArgument, cause}; }

std::string typed(const View& view) {
  return std::string(name_of(view.dtype)) + " " + describe(view.sizes);
}

bool is_number(DType dtype) {
  return dtype == DType::kFloat16 || dtype == DType::kBFloat16 || dtype == DType::kFloat32;
}

Status check_elements(const Sizes4& sizes) {
  std::int64_t room = kMaxElements;
  for (const std::int64_t size : sizes) {
    if (size < 1 || size > room) {
      return cannot_infer(describe(sizes) + " must have from 1 to 2^48 elements");
    }
    room /= size;
  }
  return {};
}

Status infer_matmul(const View& left, const View& right, Sizes4& sizes) {
  const auto mismatch = [&](const char* what) {
    return cannot_infer(typed(left) + " and " + typed(right) + " differ in " + what);
  };
  if (left.dtype != right.dtype) return mismatch("type");
  if (left.sizes[3] != right.sizes[2]) return mismatch("the axis that is summed over");
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const auto [least, most] = std::minmax(left.sizes[axis], right.sizes[axis]);
    if (least != most && least != 1) return mismatch("a leading axis that neither broadcasts");
    sizes[axis] = most;
  }
  sizes[3] = right.sizes[3];
  return {};
}

Status check_mask(const View& x, const View& mask) {
  const auto broadcasts = [](std::int64_t from, std::int64_t to) {
    return from == to || from == 1;
  };
  if (!std::ranges::equal(mask.sizes, x.sizes, broadcasts)) {
    return cannot_infer("the mask " + typed(mask) + " does not broadcast to " + typed(x));
  }
  if (mask.dtype == DType::kBool || mask.dtype == DType::kFloat32 || mask.dtype == x.dtype)
    return {};
  return cannot_infer("the mask " + typed(mask) + " is not boolean, fp32 or " + name_of(x.dtype));
}

// For the operations that compute.
Status infer_sizes(std::span<const Node> earlier, Node& node) {
  const View& x = earlier[node.first].view;
  if (!is_number(x.dtype)) return cannot_infer(typed(x) + " can only be a mask");
  node.view = x;
  if (node.operation == Operation::kMatmul) {
    return infer_matmul(x, earlier[node.second].view, node.view.sizes);
  }
  if (node.operation == Operation::kMask) return check_mask(x, earlier[node.second].view);
  if (!std::isfinite(node.factor)) return cannot_infer("the factor is not finite");
  if (node.axis < -4 || node.axis > 3) {
    return cannot_infer("there is no axis " + std::to_string(node.axis));
  }
  node.axis = (node.axis + 4) % 4;
  return {};
}

}  // namespace

View View::permuted(const std::array<int, 4>& axes) const {
  View result = *this;
  for (std::size_t i = 0; i < 4; ++i) {
    result.sizes[i] = sizes[axes[i]];
    result.strides[i] = strides[axes[i]];
  }
  return result;
}

View View::broadcast(const Sizes4& to) const {
  View result = *this;
  for (std::size_t i = 0; i < 4; ++i) {
    if (sizes[i] != 1) continue;
    result.sizes[i] = to[i];
    result.strides[i] = 0;
  }
  return result;
}

View View::batched_like(const View& other) const {
  return broadcast({other.sizes[0], other.sizes[1], sizes[2], sizes[3]});
}

std::string label(const Node& node, std::size_t index) {
  constexpr std::array kNames{"input ", "permute ", "matmul ", "scale ", "mask ", "softmax "};
  return kNames[static_cast<std::size_t>(node.operation)] + std::to_string(index);
}

Status infer(std::span<const Node> earlier, Node& node) {
  if (node.operation == Operation::kPermute) {
    if (!std::ranges::is_permutation(node.axes, std::array{0, 1, 2, 3})) {
      const Sizes4 axes{node.axes[0], node.axes[1], node.axes[2], node.axes[3]};
      return cannot_infer(describe(axes) + " is not an order of the axes 0 to 3");
    }
    node.view = earlier[node.first].view.permuted(node.axes);
    return {};
  }
  if (node.operation != Operation::kInput) REGRAFT_RETURN_IF_FAILED(infer_sizes(earlier, node));
  View& view = node.view;
  if (!is_number(view.dtype) && view.dtype != DType::kBool) {
    return cannot_infer(typed(view) + " is not fp16, bf16, fp32 or boolean");
  }
  REGRAFT_RETURN_IF_FAILED(check_elements(view.sizes));
  view.owner = static_cast<int>(earlier.size());
  view.strides = InputTensor<4>(nullptr, view.dtype, view.sizes).strides;
  return {};
}

}  // namespace regraft::kernels::fusion
