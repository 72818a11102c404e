// Clusters: blocks that run together and can write to each other's shared memory. They exist on
// NVIDIA from sm_90; everywhere else a block is a cluster of one. That includes older PTX on a
// newer device, so the host asks loaded_capability() before it launches a cluster. For .cu files
// only.
#pragma once

#include "portability/element.hpp"
#include "portability/shared_memory.hpp"
#include "runtime/launch_shape.hpp"

namespace regraft::kernels {

// A place in shared memory that receives one value, of 4 or 8 bytes, from each block of the
// cluster. It is used once: open_mailboxes(), await_mailboxes(), then exchange_in_cluster().
template <class T>
struct Mailbox {
  std::uint64_t barrier;
  T values[kMaxClusterBlocks];
};

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900

REGRAFT_DEVICE int blocks_in_cluster() { return __clusterSizeInBlocks(); }
REGRAFT_DEVICE int rank_in_cluster() { return __clusterRelativeBlockRank(); }

// For clusters of a power of two. Not __clusterIdx(), which sm_90 computes in single precision.
REGRAFT_DEVICE unsigned cluster_index() { return blockIdx.x >> (31 - __clz(blocks_in_cluster())); }

// A barrier for all the cluster's threads, after which they may read each other's shared memory.
REGRAFT_DEVICE void sync_cluster() {
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
}

// The same object as `local` in the shared memory of block `rank`.
template <class T>
REGRAFT_DEVICE const T* in_block(const T* local, int rank) {
  return static_cast<const T*>(__cluster_map_shared_rank(local, rank));
}

// The same place as `local` in the shared memory of block `rank`.
REGRAFT_DEVICE std::uint32_t address_in_block(const void* local, int rank) {
  std::uint32_t remote;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(remote)
      : "r"(shared_address(local)), "r"(rank));
  return remote;
}

// Every thread of the cluster calls it, as early as it can. It does not wait.
template <class T>
REGRAFT_DEVICE void open_mailboxes(Mailbox<T>* boxes, unsigned count) {
  if (threadIdx.x == 0) {
    const int bytes = blocks_in_cluster() * sizeof(T);
    for (unsigned i = 0; i < count; ++i) {
      asm volatile(
          "mbarrier.init.shared::cta.b64 [%0], 1;\n"
          "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
          :
          : "r"(shared_address(&boxes[i].barrier)), "r"(bytes)
          : "memory");
    }
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }
  __cluster_barrier_arrive_relaxed();
}

// Waits until every block has opened its mailboxes.
REGRAFT_DEVICE void await_mailboxes() { __cluster_barrier_wait(); }

// The values come from other blocks, so they are acquired at the cluster's scope. From CUDA 12.8
// that can be limited to shared memory, which spares the multiprocessor's L1 cache.
template <class T>
REGRAFT_DEVICE void await_arrivals(Mailbox<T>& box) {
  asm volatile(
      "{ .reg .pred done;\n"
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
      "again: mbarrier.try_wait.parity.relaxed.cluster.shared::cta.b64 done, [%0], 0;\n"
      "@!done bra again;\n"
      "fence.acquire.sync_restrict::shared::cluster.cluster; }"
#else
      "again: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 done, [%0], 0;\n"
      "@!done bra again; }"
#endif
      :
      : "r"(shared_address(&box.barrier))
      : "memory");
}

// Sends this block's `value` to every block, and waits until `box` holds all of theirs. A cluster
// barrier would do too, but its fence waits for all of the multiprocessor's stores to global
// memory.
template <class T>
REGRAFT_DEVICE void exchange_in_cluster(Mailbox<T>& box, T value) {
  if (const int to = threadIdx.x; to < blocks_in_cluster()) {
    const std::uint32_t slot = address_in_block(&box.values[rank_in_cluster()], to);
    const std::uint32_t barrier = address_in_block(&box.barrier, to);
    if constexpr (sizeof(T) == 4) {
      asm volatile(
          "st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" ::"r"(slot),
          "r"(bits_as<std::uint32_t>(value)), "r"(barrier)
          : "memory");
    } else {
      asm volatile(
          "st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];" ::"r"(slot),
          "l"(bits_as<std::uint64_t>(value)), "r"(barrier)
          : "memory");
    }
  }
  await_arrivals(box);
}

#else

REGRAFT_DEVICE int blocks_in_cluster() { return 1; }
REGRAFT_DEVICE int rank_in_cluster() { return 0; }
REGRAFT_DEVICE unsigned cluster_index() { return blockIdx.x; }
REGRAFT_DEVICE void sync_cluster() { __syncthreads(); }

template <class T>
REGRAFT_DEVICE const T* in_block(const T* local, int /*rank*/) {
  return local;
}

template <class T>
REGRAFT_DEVICE void open_mailboxes(Mailbox<T>* /*boxes*/, unsigned /*count*/) {}
REGRAFT_DEVICE void await_mailboxes() {}

template <class T>
REGRAFT_DEVICE void exchange_in_cluster(Mailbox<T>& box, T value) {
  if (threadIdx.x == 0) box.values[0] = value;
  __syncthreads();
}

#endif

}  // namespace regraft::kernels
