// The language that kernels are written in: CUDA's keywords and thread indices, and one spelling of
// whatever differs between CUDA, HIP and the emulator. For .cu files only.
#pragma once

#include <math.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "portability/qualifiers.hpp"

#ifdef REGRAFT_EMULATED
#include "emulator/thread.hpp"

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __grid_constant__
#define __shared__ static  // Blocks run one at a time. Only dynamic_shared() has a guard page.
#define threadIdx (::regraft::kernels::emulator::position.thread)
#define blockIdx (::regraft::kernels::emulator::position.block)
#define blockDim (::regraft::kernels::emulator::position.block_size)
#define gridDim (::regraft::kernels::emulator::position.grid_size)
#define __syncthreads() ::regraft::kernels::emulator::block_barrier()
#elif defined(REGRAFT_HIP)
#ifndef __grid_constant__
#define __grid_constant__
#endif
// The barrier in HIP 5.2's headers calls a routine that newer device libraries no longer have.
#define __syncthreads()                                    \
  do {                                                     \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
    __builtin_amdgcn_s_barrier();                          \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); \
  } while (false)
#endif

namespace regraft::kernels {

#ifdef REGRAFT_EMULATED
using std::max;
using std::min;
#endif

// Ends the launch with a fault.
REGRAFT_DEVICE void trap() {
#if defined(REGRAFT_EMULATED)
  emulator::abort_launch(StatusCode::kDeviceFault, "trap");
#elif defined(REGRAFT_HIP)
  __builtin_trap();
#else
  __trap();
#endif
}

// The block's dynamic shared memory, aligned to 16 bytes.
template <class T>
REGRAFT_DEVICE T* dynamic_shared() {
#ifdef REGRAFT_EMULATED
  return reinterpret_cast<T*>(emulator::position.shared_memory);
#else
  extern __shared__ __attribute__((aligned(16))) unsigned char dynamic_shared_bytes[];
  return reinterpret_cast<T*>(dynamic_shared_bytes);
#endif
}

// The first statement of a kernel with __launch_bounds__(max_threads). The emulator cannot see the
// attribute, and refuses a larger block here, as a GPU does at the launch.
REGRAFT_DEVICE void enforce_launch_bounds([[maybe_unused]] unsigned max_threads) {
#ifdef REGRAFT_EMULATED
  if (blockDim.x * blockDim.y * blockDim.z > max_threads) {
    emulator::abort_launch(StatusCode::kLaunchFailed,
                           "invalid launch: the block exceeds the kernel's launch bounds");
  }
#endif
}

// Adds to global or shared memory, and returns the old value.
template <class T>
REGRAFT_DEVICE T atomic_add(T* address, T value) {
#ifdef REGRAFT_EMULATED
  const T old = *address;
  *address = old + value;
  return old;
#else
  return atomicAdd(address, value);
#endif
}

// The same for global memory, where the old value is not wanted.
REGRAFT_DEVICE void add_to_global(float* address, float value) {
#ifdef REGRAFT_CUDA
  asm volatile("red.global.add.f32 [%0], %1;" ::"l"(address), "f"(value));
#else
  atomic_add(address, value);
#endif
}

// An integer in global memory that nothing writes during this launch.
template <class T>
REGRAFT_DEVICE T load_read_only(const T* address) {
#ifdef REGRAFT_CUDA
  return __ldg(address);
#else
  return *address;
#endif
}

// `value`, which the compiler can no longer see through, so what derives from it is not hoisted
// out of a loop and into registers.
REGRAFT_DEVICE int unhoisted(int value) {
#if defined(REGRAFT_CUDA)
  asm volatile("" : "+r"(value));
#elif defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+v"(value));
#endif
  return value;
}

// The hardware's approximations, and a product that is never fused with a sum.
#ifdef REGRAFT_EMULATED
inline float fast_exp(float x) { return expf(x); }
inline float fast_log(float x) { return logf(x); }
inline float fast_log2(float x) { return log2f(x); }
inline float fast_inverse(float x) { return 1 / x; }
inline float rounded_product(float a, float b) { return a * b; }
#else
REGRAFT_DEVICE float fast_exp(float x) { return __expf(x); }
REGRAFT_DEVICE float fast_log(float x) { return __logf(x); }
REGRAFT_DEVICE float fast_log2(float x) { return __log2f(x); }
REGRAFT_DEVICE float fast_inverse(float x) { return __fdividef(1, x); }
#ifdef REGRAFT_CUDA
REGRAFT_DEVICE float rounded_product(float a, float b) { return __fmul_rn(a, b); }
#else
REGRAFT_DEVICE float rounded_product(float a, float b) { return fmaf(a, b, 0); }
#endif
#endif

// 2^x to about 2 units in the last place. A subnormal result may be 0.
REGRAFT_DEVICE float fast_exp2(float x) {
#ifdef REGRAFT_CUDA
  float y;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
#elif defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_exp2f)
  return __builtin_amdgcn_exp2f(x);
#else
  return exp2f(x);
#endif
}

}  // namespace regraft::kernels
