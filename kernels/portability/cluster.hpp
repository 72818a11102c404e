// Clusters: blocks that run together and can write to each other's shared memory. They exist on
// NVIDIA from sm_90; everywhere else a block is a cluster of one. For .cu files only.
#pragma once

#include <algorithm>

#include "portability/device.hpp"

namespace regraft::kernels {

// A device with clusters may be running code that was compiled for an older one, without them.
#ifdef __CUDA_ARCH_LIST__
constexpr bool kCompiledWithClusters = std::max({__CUDA_ARCH_LIST__}) >= 900;
#else
constexpr bool kCompiledWithClusters = false;
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900

REGRAFT_DEVICE int blocks_in_cluster() { return __clusterSizeInBlocks(); }
REGRAFT_DEVICE int rank_in_cluster() { return __clusterRelativeBlockRank(); }

// A barrier in two halves, which orders no memory. After it, the other blocks are known to exist.
REGRAFT_DEVICE void announce_to_cluster() { __cluster_barrier_arrive_relaxed(); }
REGRAFT_DEVICE void await_cluster() { __cluster_barrier_wait(); }

// Waits for every thread of the cluster, and makes their writes visible.
REGRAFT_DEVICE void sync_cluster() {
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
}

// The same place as `local` in the shared memory of block `rank`.
template <class T>
REGRAFT_DEVICE T* in_block(T* local, int rank) {
  return static_cast<T*>(__cluster_map_shared_rank(local, rank));
}

#else

REGRAFT_DEVICE int blocks_in_cluster() { return 1; }
REGRAFT_DEVICE int rank_in_cluster() { return 0; }
REGRAFT_DEVICE void announce_to_cluster() {}
REGRAFT_DEVICE void await_cluster() {}
REGRAFT_DEVICE void sync_cluster() { __syncthreads(); }

template <class T>
REGRAFT_DEVICE T* in_block(T* local, int /*rank*/) {
  return local;
}

#endif

// Not __clusterIdx(), which sm_90 computes in single precision: too coarse for the largest grids.
REGRAFT_DEVICE unsigned cluster_index() {
  return blocks_in_cluster() == 1 ? blockIdx.x : blockIdx.x / blocks_in_cluster();
}

}  // namespace regraft::kernels
