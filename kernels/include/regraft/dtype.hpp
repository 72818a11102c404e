// The formats of tensor elements.
#pragma once

#include <cstddef>

namespace regraft::kernels {

// kBool is for masks only: one byte, true unless zero.
enum class DType { kFloat16, kBFloat16, kFloat32, kFloat64, kBool };

// Bytes in one element; 0 for a value that is no DType.
[[nodiscard]] constexpr std::size_t size_of(DType dtype) {
  switch (dtype) {
    case DType::kFloat16:
    case DType::kBFloat16:
      return 2;
    case DType::kFloat32:
      return 4;
    case DType::kFloat64:
      return 8;
    case DType::kBool:
      return 1;
  }
  return 0;
}

[[nodiscard]] constexpr const char* name_of(DType dtype) {
  switch (dtype) {
    case DType::kFloat16:
      return "fp16";
    case DType::kBFloat16:
      return "bf16";
    case DType::kFloat32:
      return "fp32";
    case DType::kFloat64:
      return "fp64";
    case DType::kBool:
      return "bool";
  }
  return "unknown";
}

}  // namespace regraft::kernels
