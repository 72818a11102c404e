// The threads that work on one row, and reductions among them. For .cu files only.
#pragma once

#include "portability/cluster.hpp"
#include "portability/warp.hpp"
#include "softmax/plan.hpp"
#include "softmax/total.hpp"

namespace regraft::kernels::softmax {

// Rows run along a block's y, and a row's threads along its x and on through the cluster. T is the
// type of the row's elements.
template <class T>
class Team {
 public:
  REGRAFT_DEVICE Team() {
    if (blocks_in_cluster() > 1) open_mailboxes(scratch().of_blocks, kRounds);
  }

  REGRAFT_DEVICE std::int64_t row() const {
    return std::int64_t{cluster_index()} * blockDim.y + threadIdx.y;
  }
  REGRAFT_DEVICE int size() const { return blocks_in_cluster() * blockDim.x; }
  REGRAFT_DEVICE int rank() const { return rank_in_cluster() * blockDim.x + threadIdx.x; }

  // Gives every thread the combination of the team's values. Every thread of the block must call
  // it, once or twice: each round has its own scratch, and so needs only one barrier. W is
  // Wide<T> or Total<T>.
  template <class W, class Combine>
  REGRAFT_DEVICE W reduce(W value, Combine combine) {
    const int round = rounds_done_++;
    const int threads = blockDim.x;
    if (threads < warp_size()) return reduce_lanes(value, threads, combine);
    value = reduce_lanes(value, warp_size(), combine);
    if (threads == warp_size()) return value;

    Slot* of_warps = scratch().of_warps[round];
    if (threadIdx.x % warp_size() == 0)
      of_warps[threadIdx.x / warp_size()] = bits_as<Bits<W>>(value);
    __syncthreads();
    value = reduce_partials<W>(of_warps, blockDim.x / warp_size(), combine);
    if (blocks_in_cluster() == 1) return value;

    Mailbox<Slot>& of_blocks = scratch().of_blocks[round];
    if (round == 0) await_mailboxes();
    exchange_in_cluster(of_blocks, Slot{bits_as<Bits<W>>(value)});
    return reduce_partials<W>(of_blocks.values, blocks_in_cluster(), combine);
  }

 private:
  static constexpr int kRounds = 2;

  template <class W>
  using Bits = std::conditional_t<sizeof(W) == 4, std::uint32_t, std::uint64_t>;
  using Slot = Bits<Total<T>>;

  struct Scratch {
    Slot of_warps[kRounds][kMaxThreads / kMinWarpSize];
    Mailbox<Slot> of_blocks[kRounds];
  };
  static_assert(sizeof(Scratch) <= kScratchBytes);

  static REGRAFT_DEVICE Scratch& scratch() { return *dynamic_shared<Scratch>(); }

  // So few that each thread reading them all is quicker than another butterfly. Taking them in
  // fours keeps the chain of dependent operations short.
  template <class W, class Combine>
  static REGRAFT_DEVICE W reduce_partials(const Slot* partials, int count, Combine combine) {
    const auto at = [=](int i) { return bits_as<W>(static_cast<Bits<W>>(partials[i])); };
    W value = at(0);
    int i = 1;
#pragma unroll 1
    for (; i + 4 <= count; i += 4) {
      value = combine(value, combine(combine(at(i), at(i + 1)), combine(at(i + 2), at(i + 3))));
    }
    if (i + 2 <= count) value = combine(value, combine(at(i), at(i + 1)));
    if (count % 2 == 0) value = combine(value, at(count - 1));
    return value;
  }

  int rounds_done_ = 0;
};

}  // namespace regraft::kernels::softmax
