// The threads that work on one row, and reductions among them. For .cu files only.
#pragma once

#include "portability/cluster.hpp"
#include "portability/warp.hpp"
#include "softmax/plan.hpp"

namespace regraft::kernels::softmax {

// Rows run along a block's y, and a row's threads along its x and on through the cluster.
class Team {
 public:
  REGRAFT_DEVICE Team() {
    if (blocks_in_cluster() > 1) announce_to_cluster();
  }

  REGRAFT_DEVICE std::int64_t row() const {
    return std::int64_t{cluster_index()} * blockDim.y + threadIdx.y;
  }
  REGRAFT_DEVICE int size() const { return blocks_in_cluster() * blockDim.x; }
  REGRAFT_DEVICE int rank() const { return rank_in_cluster() * blockDim.x + threadIdx.x; }

  // Gives every thread the combination of the team's values; `neutral` changes no value. Every
  // thread of the block must call it, once or twice: each round has its own scratch, and so needs
  // only one barrier.
  template <class W, class Combine>
  REGRAFT_DEVICE W reduce(W value, W neutral, Combine combine) {
    const int threads = blockDim.x;
    if (threads < warp_size()) return reduce_lanes(value, threads, combine);
    value = reduce_warp(value, combine);
    if (threads == warp_size()) return value;

    W* of_warps = dynamic_shared<W>() + round_ * (kMaxPartialWarps + kMaxPartialBlocks);
    if (lane() == 0) of_warps[threadIdx.x / warp_size()] = value;
    __syncthreads();
    value = reduce_warp(lane() < threads / warp_size() ? of_warps[lane()] : neutral, combine);

    if (const int blocks = blocks_in_cluster(); blocks > 1) {
      W* of_blocks = of_warps + kMaxPartialWarps;
      if (round_ == 0) await_cluster();
      if (static_cast<int>(threadIdx.x) < blocks) {
        *in_block(of_blocks + rank_in_cluster(), threadIdx.x) = value;
      }
      sync_cluster();
      value = reduce_warp(lane() < blocks ? of_blocks[lane()] : neutral, combine);
    }
    ++round_;
    return value;
  }

 private:
  static REGRAFT_DEVICE int lane() { return threadIdx.x % warp_size(); }

  template <class W, class Combine>
  static REGRAFT_DEVICE W reduce_warp(W value, Combine combine) {
    return reduce_lanes(value, warp_size(), combine);
  }

  int round_ = 0;
};

}  // namespace regraft::kernels::softmax
