// Divides a row among the threads of its team. For .cu files only.
//
//   | head | packet | packet | ... | packet | tail |
//
// Packets are 16-byte aligned, and go round the team. The head and the tail are what is left at
// either end, and give a thread at most one element each.
#pragma once

#include "portability/packet.hpp"

namespace regraft::kernels::softmax {

// One thread's part of a row, as indices of elements.
struct RowSplit {
  bool has_head;
  bool has_tail;
  int head;
  std::int64_t tail;
  std::int64_t first;  // Of this thread's first packet.
  int step;            // From one of its packets to the next.
  int packets;
};

// `rounds` is how often the packets of an aligned row go round the team. A misaligned row has at
// most one packet fewer, so only the last round can leave a thread out.
template <class T>
REGRAFT_DEVICE RowSplit split_row(const T* row, std::int64_t columns, int rank, int team,
                                  int rounds) {
  constexpr int kElements = kPacketElements<T>;
  const auto address = reinterpret_cast<std::uintptr_t>(row);
  const int shift = static_cast<int>(address % sizeof(Packet) / sizeof(T));

  // A short row ends before its first aligned address, and then the head is all there is.
  const int peel = shift == 0 ? 0 : kElements - shift;
  const int head = columns < peel ? static_cast<int>(columns) : peel;
  const std::uint64_t rest = columns - head;
  const std::int64_t packets = static_cast<std::int64_t>(rest / kElements);
  const int tail = static_cast<int>(rest % kElements);

  // Turning the team by the first packet's place in its cache line gives each warp whole lines.
  const int turn = team > 8 ? static_cast<int>((address + head * sizeof(T)) % 128 / 16) : 0;
  const int place = rank >= turn ? rank - turn : rank - turn + team;

  return {.has_head = rank < head,
          .has_tail = rank < tail,
          .head = rank,
          .tail = columns - tail + rank,
          .first = head + place * kElements,
          .step = team * kElements,
          .packets = std::int64_t{rounds - 1} * team + place < packets ? rounds : rounds - 1};
}

}  // namespace regraft::kernels::softmax
