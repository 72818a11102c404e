// Shared memory by 32-bit address, and copies to it from global memory. For .cu files only.
#pragma once

#include <cstdint>

#include "portability/packet.hpp"

namespace regraft::kernels {

#ifdef REGRAFT_HIP
using LdsPointer = __attribute__((address_space(3))) char*;
#endif

// On the emulator, `pointer` must be into dynamic_shared().
REGRAFT_DEVICE std::uint32_t shared_address(const void* pointer) {
#if defined(REGRAFT_CUDA)
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
#elif defined(REGRAFT_HIP)
  return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>((LdsPointer)pointer));
#else
  return static_cast<std::uint32_t>(static_cast<const char*>(pointer) - dynamic_shared<char>());
#endif
}

template <class T>
REGRAFT_DEVICE T* shared_pointer(std::uint32_t address) {
#if defined(REGRAFT_CUDA)
  return static_cast<T*>(__cvta_shared_to_generic(address));
#elif defined(REGRAFT_HIP)
  return (T*)(LdsPointer)std::uintptr_t{address};
#else
  require_aligned<T>(dynamic_shared<char>() + address);
  return reinterpret_cast<T*>(dynamic_shared<char>() + address);
#endif
}

REGRAFT_DEVICE void store_shared_word(std::uint32_t address, std::uint32_t word) {
#ifdef REGRAFT_CUDA
  asm volatile("st.shared.b32 [%0], %1;" ::"r"(address), "r"(word) : "memory");
#else
  *shared_pointer<std::uint32_t>(address) = word;
#endif
}

REGRAFT_DEVICE Packet load_shared_packet(std::uint32_t address) {
#ifdef REGRAFT_CUDA
  Packet packet;
  asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(packet.at[0]), "=r"(packet.at[1]), "=r"(packet.at[2]), "=r"(packet.at[3])
               : "r"(address)
               : "memory");
  return packet;
#else
  return *shared_pointer<Packet>(address);
#endif
}

// The block's shared memory as one Layout, for a launch that asks for kLaunchedBytes<Layout>. On
// HIP it is static, so that the code object states its size.
template <class Layout>
REGRAFT_DEVICE Layout& shared_layout() {
#if defined(REGRAFT_CUDA)
  extern __shared__ __align__(1024) unsigned char tile_memory[];  // As the copy engine needs.
  return *reinterpret_cast<Layout*>(tile_memory);
#elif defined(REGRAFT_HIP)
  __shared__ Layout layout;
  return layout;
#else
  return *dynamic_shared<Layout>();
#endif
}

#ifdef REGRAFT_HIP
template <class Layout>
inline constexpr std::size_t kLaunchedBytes = 0;
#else
template <class Layout>
inline constexpr std::size_t kLaunchedBytes = sizeof(Layout);
#endif

// Starts to fill a packet with the first `bytes` of an aligned one, and then zeros. This is sm_80's
// cp.async. Until finish_async_copies() the target holds anything; on the emulator, NaNs.
REGRAFT_DEVICE void start_async_copy([[maybe_unused]] std::uint32_t to,
                                     [[maybe_unused]] const void* from,
                                     [[maybe_unused]] int bytes) {
#if defined(REGRAFT_CUDA)
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes)
               : "memory");
#elif defined(REGRAFT_EMULATED)
  require_aligned<Packet>(from);
  emulator::start_copy(shared_pointer<Packet>(to), from, bytes);
#else
  trap();
#endif
}

// The same with the whole packet if index < count, and else with none of it.
REGRAFT_DEVICE void start_async_copy(std::uint32_t to, const void* from, int index, int count) {
#ifdef REGRAFT_CUDA
  asm volatile(
      "{ .reg .pred absent; setp.le.s32 absent, %2, %3;\n"
      "cp.async.cg.shared.global [%0], [%1], 16, absent; }" ::"r"(to),
      "l"(from), "r"(count), "r"(index)
      : "memory");
#else
  start_async_copy(to, from, index < count ? sizeof(Packet) : 0);
#endif
}

REGRAFT_DEVICE void finish_async_copies() {
#ifdef REGRAFT_EMULATED
  emulator::finish_copies();
#else
  finish_packet_copies();
#endif
}

}  // namespace regraft::kernels
