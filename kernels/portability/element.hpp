// The element types, and conversions that round to nearest even on the host and on every device.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "portability/qualifiers.hpp"
#include "regraft/dtype.hpp"

namespace regraft::kernels {

struct Float16 {
  std::uint16_t bits;
};

struct BFloat16 {
  std::uint16_t bits;
};

// The type in which arithmetic on T is done.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <class To, class From>
REGRAFT_HOST_DEVICE To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#ifdef __HIP__
  __builtin_memcpy(&to, &from, sizeof to);
#else
  memcpy(&to, &from, sizeof to);
#endif
  return to;
}

REGRAFT_HOST_DEVICE float widen(float x) { return x; }
REGRAFT_HOST_DEVICE double widen(double x) { return x; }
REGRAFT_HOST_DEVICE float widen(BFloat16 x) { return bits_as<float>(std::uint32_t{x.bits} << 16); }

REGRAFT_HOST_DEVICE float widen(Float16 x) {
#if defined(__CUDA_ARCH__)
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
#elif defined(__HIP_DEVICE_COMPILE__)
  return static_cast<float>(bits_as<_Float16>(x.bits));
#else
  const std::uint32_t sign = (x.bits & 0x8000U) << 16;
  const std::uint32_t rest = (x.bits & 0x7fffU) << 13;
  if ((x.bits & 0x7c00U) == 0x7c00U) return bits_as<float>(sign | rest | 0x7f800000U);
  return bits_as<float>(sign | rest) * 0x1p112F;  // The product corrects the exponent's bias.
#endif
}

REGRAFT_HOST_DEVICE Float16 round_to_float16(float x) {
#if defined(__CUDA_ARCH__)
  Float16 narrow;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
  return narrow;
#elif defined(__HIP_DEVICE_COMPILE__)
  return bits_as<Float16>(static_cast<_Float16>(x));
#else
  const std::uint32_t sign = bits_as<std::uint32_t>(x) >> 16 & 0x8000U;
  const std::uint32_t rest = bits_as<std::uint32_t>(x) & 0x7fffffffU;
  std::uint32_t bits = 0;
  if (rest >= 0x47800000U) {  // 2^16 and up.
    bits = rest > 0x7f800000U ? 0x7e00U : 0x7c00U;
  } else if (rest < 0x38800000U) {  // Under 2^-14: adding 0.5 rounds to a multiple of 2^-24.
    bits = bits_as<std::uint32_t>(bits_as<float>(rest) + 0.5F) - 0x3f000000U;
  } else {
    bits = (rest - 0x38000000U + 0xfffU + (rest >> 13 & 1U)) >> 13;
  }
  return {static_cast<std::uint16_t>(sign | bits)};
#endif
}

REGRAFT_HOST_DEVICE BFloat16 round_to_bfloat16(float x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  BFloat16 narrow;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
  return narrow;
#else
  const auto bits = bits_as<std::uint32_t>(x);
  if ((bits & 0x7fffffffU) > 0x7f800000U) return {0x7fc0};
  return {static_cast<std::uint16_t>((bits + 0x7fffU + (bits >> 16 & 1U)) >> 16)};
#endif
}

template <class T>
REGRAFT_HOST_DEVICE T narrow(Wide<T> x) {
  if constexpr (std::is_same_v<T, Float16>) {
    return round_to_float16(x);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return round_to_bfloat16(x);
  } else {
    return x;
  }
}

// Calls `function` with a value of the element type of `dtype`, a floating-point format.
template <class Function>
auto with_element_type(DType dtype, Function function) {
  if (dtype == DType::kFloat16) return function(Float16{});
  if (dtype == DType::kBFloat16) return function(BFloat16{});
  if (dtype == DType::kFloat32) return function(float{});
  return function(double{});
}

}  // namespace regraft::kernels
