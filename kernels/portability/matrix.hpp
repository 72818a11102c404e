// Each vendor's matrix instruction, on registers as the hardware lays them out: d += a b, where a
// and b hold pairs of T, Float16 or BFloat16. All lanes call together. emulator/matrix_layouts.hpp
// says which lane holds which element. For .cu files only.
#pragma once

#include <cstdint>
#include <type_traits>

#include "portability/shared_memory.hpp"

#ifdef REGRAFT_EMULATED
#include "emulator/matrix.hpp"
#endif

// Whether this pass of the compiler has the instruction. A call of one that it lacks traps.
#if defined(REGRAFT_EMULATED) || defined(__gfx90a__) || defined(__gfx942__)
#define REGRAFT_HAS_MFMA true
#else
#define REGRAFT_HAS_MFMA false
#endif
#if defined(REGRAFT_EMULATED) || defined(__gfx1100__)
#define REGRAFT_HAS_WMMA true
#else
#define REGRAFT_HAS_WMMA false
#endif

namespace regraft::kernels {

template <class T>
inline constexpr bool kIsHalf = std::is_same_v<T, Float16>;

template <int Count>
struct Pairs {
  std::uint32_t pair[Count];
};

// gfx90a's MFMA takes subnormal inputs for zero, and so does the emulator's.
#if defined(REGRAFT_EMULATED) || defined(__gfx90a__)
inline constexpr bool kMfmaFlushesSubnormals = true;
#else
inline constexpr bool kMfmaFlushesSubnormals = false;
#endif

#ifdef REGRAFT_HIP
template <class T, int Count>
using Registers = T __attribute__((ext_vector_type(Count)));
#endif

// NVIDIA's, from sm_80: a is 16 x 16, b is 16 x 8, and a lane has four floats of d.
template <class T>
REGRAFT_DEVICE void mma_16x8x16([[maybe_unused]] float* d, [[maybe_unused]] const Pairs<4>& a,
                                [[maybe_unused]] const Pairs<2>& b) {
#if defined(REGRAFT_CUDA)
#define REGRAFT_MMA(TYPE)                                                               \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." TYPE "." TYPE                            \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"            \
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                  \
      : "r"(a.pair[0]), "r"(a.pair[1]), "r"(a.pair[2]), "r"(a.pair[3]), "r"(b.pair[0]), \
        "r"(b.pair[1]))
  if constexpr (kIsHalf<T>) {
    REGRAFT_MMA("f16");
  } else {
    REGRAFT_MMA("bf16");
  }
#undef REGRAFT_MMA
#elif defined(REGRAFT_EMULATED)
  emulator::multiply(emulator::Instruction::kMma, kIsHalf<T>, d, a.pair, b.pair);
#else
  trap();
#endif
}

// NVIDIA's ldmatrix: four matrices of 8 x 8, whose rows are at the addresses that the lanes give.
template <bool Transposed>
REGRAFT_DEVICE Pairs<4> load_matrices([[maybe_unused]] std::uint32_t row) {
  Pairs<4> m;
#if defined(REGRAFT_CUDA)
#define REGRAFT_LDMATRIX(HOW)                                                            \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" HOW ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(m.pair[0]), "=r"(m.pair[1]), "=r"(m.pair[2]), "=r"(m.pair[3])      \
               : "r"(row)                                                                \
               : "memory")
  if constexpr (Transposed) {
    REGRAFT_LDMATRIX(".trans");
  } else {
    REGRAFT_LDMATRIX("");
  }
#undef REGRAFT_LDMATRIX
#elif defined(REGRAFT_EMULATED)
  emulator::load_matrices(m.pair, shared_pointer<Packet>(row), Transposed);
#else
  trap();
#endif
  return m;
}

// CDNA's, for 64 lanes: all three are 16 x 16, and a lane has four floats of d.
template <class T>
REGRAFT_DEVICE void mfma_16x16x16([[maybe_unused]] float* d, [[maybe_unused]] const Pairs<2>& a,
                                  [[maybe_unused]] const Pairs<2>& b) {
#if defined(REGRAFT_EMULATED)
  emulator::multiply(emulator::Instruction::kMfma, kIsHalf<T>, d, a.pair, b.pair);
#elif REGRAFT_HAS_MFMA
  Registers<float, 4> sums{d[0], d[1], d[2], d[3]};
  if constexpr (kIsHalf<T>) {
    using In = Registers<_Float16, 4>;
    sums = __builtin_amdgcn_mfma_f32_16x16x16f16(bits_as<In>(a), bits_as<In>(b), sums, 0, 0, 0);
  } else {
    using In = Registers<short, 4>;
    sums = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(bits_as<In>(a), bits_as<In>(b), sums, 0, 0, 0);
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) d[i] = sums[i];
#else
  trap();
#endif
}

// RDNA 3's, for 32 lanes: all three are 16 x 16, and a lane has eight floats of d. Lanes 16 apart
// must give the same a and b.
template <class T>
REGRAFT_DEVICE void wmma_16x16x16([[maybe_unused]] float* d, [[maybe_unused]] const Pairs<8>& a,
                                  [[maybe_unused]] const Pairs<8>& b) {
#if defined(REGRAFT_EMULATED)
  emulator::multiply(emulator::Instruction::kWmma, kIsHalf<T>, d, a.pair, b.pair);
#elif REGRAFT_HAS_WMMA
  Registers<float, 8> sums{d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7]};
  if constexpr (kIsHalf<T>) {
    using In = Registers<_Float16, 16>;
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(bits_as<In>(a), bits_as<In>(b), sums);
  } else {
    using In = Registers<short, 16>;
    sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(bits_as<In>(a), bits_as<In>(b), sums);
  }
  // Keeps the product here. Clang would sink it to the first use of its result, and spill the
  // operands meanwhile.
  asm volatile("" : "+v"(sums));
#pragma unroll
  for (int i = 0; i < 8; ++i) d[i] = sums[i];
#else
  trap();
#endif
}

}  // namespace regraft::kernels
