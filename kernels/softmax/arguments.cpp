#include "softmax/arguments.hpp"

#include <cstdint>
#include <string>

#include "runtime/status_macros.hpp"

namespace regraft::kernels::softmax {
namespace {

constexpr std::int64_t kMaxColumns = std::int64_t{1} << 40;
constexpr std::int64_t kMaxSpanElements = std::int64_t{1} << 58;

std::string describe(const Argument& argument) {
  const auto pair = [](const auto& values) {
    return "[" + std::to_string(values[0]) + ", " + std::to_string(values[1]) + "]";
  };
  return std::string(argument.name) + " (" + name_of(argument.tensor.dtype) + " " +
         pair(argument.tensor.sizes) + ", strides " + pair(argument.tensor.strides) + ")";
}

Status refuse(const Argument& argument, const std::string& reason) {
  return {StatusCode::kInvalidArgument, describe(argument) + " " + reason};
}

bool is_empty(const InputTensor<2>& tensor) { return tensor.sizes[0] == 0 || tensor.sizes[1] == 0; }

// A single row's stride means nothing, and callers leave anything in it.
std::int64_t row_stride(const InputTensor<2>& tensor) {
  return tensor.sizes[0] == 1 ? tensor.sizes[1] : tensor.strides[0];
}

std::uintptr_t address_of(const InputTensor<2>& tensor) {
  return reinterpret_cast<std::uintptr_t>(tensor.data);
}

Status check_layout(const Argument& argument) {
  const InputTensor<2>& tensor = argument.tensor;
  const auto [rows, columns] = tensor.sizes;
  if (size_of(tensor.dtype) < 2) return refuse(argument, "must be fp16, bf16, fp32 or fp64");
  if (rows < 0 || columns < 0) return refuse(argument, "has a negative size");
  if (is_empty(tensor)) return {};
  if (columns > kMaxColumns) return refuse(argument, "has more than 2^40 columns");
  if (columns > 1 && tensor.strides[1] != 1) return refuse(argument, "needs a last stride of 1");
  if (row_stride(tensor) < 0) return refuse(argument, "has a negative row stride");
  if (row_stride(tensor) > kMaxSpanElements / rows) {
    return refuse(argument, "spans more than 2^58 elements");
  }
  if (tensor.data == nullptr) return refuse(argument, "has a null pointer");
  if (address_of(tensor) % size_of(tensor.dtype) != 0) {
    return refuse(argument, "is not aligned to its element size");
  }
  return {};
}

// For tensors of one type and shape. Exact when their strides are equal, as for column slices of
// one matrix; otherwise true whenever their address ranges meet.
bool overlap_partly(const InputTensor<2>& a, const InputTensor<2>& b) {
  if (address_of(a) > address_of(b)) return overlap_partly(b, a);
  const auto [rows, columns] = a.sizes;
  const std::int64_t stride = row_stride(a);
  const auto distance =
      static_cast<std::int64_t>((address_of(b) - address_of(a)) / size_of(a.dtype));
  if (distance >= (rows - 1) * stride + columns) return false;
  if (stride != row_stride(b)) return true;
  return distance != 0 && (distance % stride < columns || distance % stride + columns > stride);
}

}  // namespace

Status check_arguments(std::initializer_list<Argument> inputs, const Argument& output) {
  const InputTensor<2>& written = output.tensor;
  for (const Argument& input : inputs) {
    REGRAFT_RETURN_IF_FAILED(check_layout(input));
    if (input.tensor.dtype != written.dtype || input.tensor.sizes != written.sizes) {
      return refuse(input, "differs in type or shape from " + describe(output));
    }
  }
  REGRAFT_RETURN_IF_FAILED(check_layout(output));
  if (is_empty(written)) return {};
  if (row_stride(written) < written.sizes[1]) return refuse(output, "has rows that overlap");
  for (const Argument& input : inputs) {
    if (overlap_partly(input.tensor, written)) {
      return refuse(output, "overlaps " + describe(input) + " without being the same view");
    }
  }
  return {};
}

}  // namespace regraft::kernels::softmax
