// Elements whose type is known only at run time, for kernels that compute in fp32 and gain nothing
// from a copy for each type. The type is fp16, bf16 or fp32. For .cu files only.
#pragma once

#include <cstdint>

#include "portability/element.hpp"

namespace regraft::kernels {

REGRAFT_DEVICE float load_as_float(DType dtype, const void* data, std::int64_t index) {
  if (dtype == DType::kFloat32) return static_cast<const float*>(data)[index];
  const std::uint16_t bits = static_cast<const std::uint16_t*>(data)[index];
  return dtype == DType::kFloat16 ? widen(Float16{bits}) : widen(BFloat16{bits});
}

REGRAFT_DEVICE void store_from_float(DType dtype, void* data, std::int64_t index, float value) {
  if (dtype == DType::kFloat32) {
    static_cast<float*>(data)[index] = value;
  } else {
    static_cast<std::uint16_t*>(data)[index] =
        dtype == DType::kFloat16 ? round_to_float16(value).bits : round_to_bfloat16(value).bits;
  }
}

}  // namespace regraft::kernels
