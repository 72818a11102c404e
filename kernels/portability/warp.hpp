// Exchanges between the lanes of a warp, at whatever width the device has. Every lane that has not
// returned must take part in each call. For .cu files only.
#pragma once

#include <cstring>

#include "portability/device.hpp"

namespace regraft::kernels {

// For sizing arrays at compile time.
inline constexpr int kMinWarpSize = 32;

// A constant in each GPU's code, but not in the emulator's. Host code asks DeviceProperties.
REGRAFT_DEVICE int warp_size() {
#if defined(REGRAFT_EMULATED)
  return emulator::position.warp_size;
#elif defined(REGRAFT_HIP)
  return warpSize;
#else
  return 32;
#endif
}

// `value` as held by lane `source` of this warp, modulo the warp size.
template <class T>
REGRAFT_DEVICE T shuffle(T value, int source) {
#if defined(REGRAFT_EMULATED)
  static_assert(sizeof(T) <= sizeof(std::uint64_t));
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  std::memcpy(&value, emulator::exchange_in_warp(bits) + (source & (warp_size() - 1)),
              sizeof value);
  return value;
#elif defined(REGRAFT_HIP)
  return __shfl(value, source);
#else
  return __shfl_sync(0xffffffffU, value, source);
#endif
}

// `value` as held by the lane whose number differs from this one's in the bits of `mask`.
template <class T>
REGRAFT_DEVICE T shuffle_xor(T value, int mask) {
#if defined(REGRAFT_EMULATED)
  return shuffle(value, emulator::position.lane ^ mask);
#elif defined(REGRAFT_HIP)
  return __shfl_xor(value, mask);
#else
  return __shfl_xor_sync(0xffffffffU, value, mask);
#endif
}

// `value`, which is the same in every lane. It tells the compiler that a scalar register will do.
REGRAFT_DEVICE int uniform(int value) {
#ifdef REGRAFT_HIP
  return __builtin_amdgcn_readfirstlane(value);
#else
  return shuffle(value, 0);
#endif
}

REGRAFT_DEVICE bool in_any_lane(bool condition) {
#if defined(REGRAFT_EMULATED)
  const std::uint64_t* const lanes = emulator::exchange_in_warp(condition ? 1 : 0);
  return std::count(lanes, lanes + warp_size(), 1) != 0;
#elif defined(REGRAFT_HIP)
  return __any(condition) != 0;
#else
  return __any_sync(0xffffffffU, condition) != 0;
#endif
}

REGRAFT_DEVICE bool in_all_lanes(bool condition) {
#ifdef REGRAFT_CUDA
  return __all_sync(0xffffffffU, condition) != 0;
#else
  return !in_any_lane(!condition);
#endif
}

// Orders the warp's accesses to shared memory.
REGRAFT_DEVICE void sync_warp() {
#if defined(REGRAFT_EMULATED)
  emulator::exchange_in_warp(0);
#elif defined(REGRAFT_HIP)
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
  __syncwarp();
#endif
}

struct Sum {
  template <class T>
  REGRAFT_DEVICE T operator()(T a, T b) const {
    return a + b;
  }
};

// The larger value; a NaN loses to any number.
struct Max {
  REGRAFT_DEVICE float operator()(float a, float b) const { return fmaxf(a, b); }
  REGRAFT_DEVICE int operator()(int a, int b) const { return a > b ? a : b; }
};

// Combines `value` over each aligned group of `lanes` lanes, a power of two up to the warp size,
// and gives every lane its group's result.
template <class T, class Combine>
REGRAFT_DEVICE T reduce_lanes(T value, int lanes, Combine combine) {
  for (int mask = lanes / 2; mask > 0; mask /= 2) value = combine(value, shuffle_xor(value, mask));
  return value;
}

}  // namespace regraft::kernels
