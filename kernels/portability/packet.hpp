// Sixteen bytes of elements, kept as raw words so that they move in one instruction and 16-bit
// elements convert in pairs. For .cu files only.
#pragma once

#include "portability/element.hpp"
#include "portability/vector.hpp"

namespace regraft::kernels {

using Packet = Vector<std::uint32_t, 4>;

template <class T>
inline constexpr int kPacketElements = sizeof(Packet) / sizeof(T);

template <class T>
struct Unpacked {
  Wide<T> at[kPacketElements<T>];
};

template <class T>
REGRAFT_DEVICE Unpacked<T> unpack(const Packet& packet) {
  if constexpr (sizeof(T) == 2) {
    Unpacked<T> values;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const std::uint32_t word = packet.at[i];
      if constexpr (std::is_same_v<T, BFloat16>) {
        values.at[2 * i] = bits_as<float>(word << 16);
        values.at[2 * i + 1] = bits_as<float>(word & 0xffff0000U);
      } else {
        values.at[2 * i] = widen(T{static_cast<std::uint16_t>(word)});
        values.at[2 * i + 1] = widen(T{static_cast<std::uint16_t>(word >> 16)});
      }
    }
    return values;
  } else {
    return bits_as<Unpacked<T>>(packet);
  }
}

template <class T>
REGRAFT_DEVICE std::uint32_t narrow_pair(float low, float high) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  std::uint32_t word;
  if constexpr (std::is_same_v<T, BFloat16>) {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  }
  return word;
#else
  return narrow<T>(low).bits | std::uint32_t{narrow<T>(high).bits} << 16;
#endif
}

template <class T>
REGRAFT_DEVICE Packet pack(const Unpacked<T>& values) {
  if constexpr (sizeof(T) == 2) {
    Packet packet;
#pragma unroll
    for (int i = 0; i < 4; ++i)
      packet.at[i] = narrow_pair<T>(values.at[2 * i], values.at[2 * i + 1]);
    return packet;
  } else {
    return bits_as<Packet>(values);
  }
}

REGRAFT_DEVICE bool is_packet_aligned(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % sizeof(Packet) == 0;
}

REGRAFT_DEVICE Packet load_packet(const void* aligned) {
  return load_vector<4>(static_cast<const std::uint32_t*>(aligned));
}

// From global memory that nothing writes during this launch.
REGRAFT_DEVICE Packet load_read_only_packet(const void* aligned) {
#ifdef REGRAFT_CUDA
  return bits_as<Packet>(__ldg(static_cast<const uint4*>(aligned)));
#else
  return load_packet(aligned);
#endif
}

REGRAFT_DEVICE void store_packet(void* aligned, const Packet& packet) {
  store_vector(static_cast<std::uint32_t*>(aligned), packet);
}

// The same, one element at a time, for any address.
template <class T>
REGRAFT_DEVICE Packet gather_packet(const T* from) {
  Vector<T> elements;
#pragma unroll
  for (int i = 0; i < kPacketElements<T>; ++i) elements.at[i] = from[i];
  return bits_as<Packet>(elements);
}

template <class T>
REGRAFT_DEVICE void scatter_packet(T* to, const Packet& packet) {
  const auto elements = bits_as<Vector<T>>(packet);
#pragma unroll
  for (int i = 0; i < kPacketElements<T>; ++i) to[i] = elements.at[i];
}

// Starts a copy from global to shared memory that, from sm_80, passes through no register. The
// thread may read the packet after finish_packet_copies().
REGRAFT_DEVICE void start_packet_copy(Packet* shared, const void* aligned) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto to = static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(aligned) : "memory");
#else
  *shared = load_packet(aligned);
#endif
}

REGRAFT_DEVICE void finish_packet_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace regraft::kernels
