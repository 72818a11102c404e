// One thread's share of a row that is too wide to hold, and passes over it. For .cu files only.
#pragma once

#include "portability/grid.hpp"
#include "softmax/row_split.hpp"
#include "softmax/team.hpp"

namespace regraft::kernels::softmax {

// The row's threads are a Team's, or if it is spread, those of all the blocks along the grid's x.
// Functions get a value and its gradient, as in Share.
template <class T, Direction kDirection>
class StreamedShare {
  using W = Wide<T>;
  static constexpr int kElements = kPacketElements<T>;

 public:
  REGRAFT_DEVICE StreamedShare(const Problem& problem, Division division, const Team<T>& team) {
    const std::int64_t row = division.spread ? blockIdx.y : team.row();
    values_ = static_cast<const T*>(problem.values.data) + row * problem.values.stride;
    gradients_ = kDirection == Direction::kForward ? values_
                                                   : static_cast<const T*>(problem.gradients.data) +
                                                         row * problem.gradients.stride;
    results_ = static_cast<T*>(problem.results.data) + row * problem.results.stride;
    const int rank = division.spread ? blockIdx.x * blockDim.x + threadIdx.x : team.rank();
    const int size = division.spread ? gridDim.x * blockDim.x : team.size();
    split_ = split_row(values_, problem.columns, rank, size, division.rounds);
  }

  // Calls function(values, gradients) on arrays: a packet's elements, or a single one.
  template <class Function>
  REGRAFT_DEVICE void visit_groups(Function function) const {
    for_each_end([&](std::int64_t at) {
      const W value[]{widen(values_[at])};
      const W gradient[]{widen(gradients_[at])};
      function(value, gradient);
    });
    for_each_packet(split_.first, split_.step,
                    [&](std::int64_t, const Unpacked<T>& values, const Unpacked<T>& gradients) {
                      function(values.at, gradients.at);
                    });
  }

  // Stores the function's results, which may overwrite an input. It starts from the end, which the
  // pass before has left in the cache.
  template <class Function>
  REGRAFT_DEVICE void write(Function function) const {
    for_each_end([&](std::int64_t at) {
      results_[at] = narrow<T>(function(widen(values_[at]), widen(gradients_[at])));
    });
    const bool aligned = is_packet_aligned(results_ + split_.first);
    for_each_packet(split_.first + std::int64_t{split_.packets - 1} * split_.step, -split_.step,
                    [&](std::int64_t at, Unpacked<T> values, const Unpacked<T>& gradients) {
#pragma unroll
                      for (int k = 0; k < kElements; ++k) {
                        values.at[k] = function(values.at[k], gradients.at[k]);
                      }
                      if (aligned) {
                        store_packet(results_ + at, pack(values));
                      } else {
                        scatter_packet(results_ + at, pack(values));
                      }
                    });
  }

  // For a spread row: gives thread i of each block the `own` of block i, and the rest `neutral`.
  // The whole grid calls it, after a barrier that ends each block's first pass.
  //
  // A call has no workspace, so each block lends a packet of its own part of the results.
  template <class Partial>
  REGRAFT_DEVICE Partial gather_from_blocks(Partial own, Partial neutral) const {
    const bool lends_input = results_ == values_ || results_ == gradients_;
    Packet* const lent = packet_lent_by(blockIdx.x);
    Packet saved{};
    if (threadIdx.x == 0) {
      if (lends_input) saved = *lent;
      *lent = bits_as<Packet>(Lent<Partial>{own});
    }
    sync_grid();
    if (threadIdx.x < gridDim.x)
      neutral = bits_as<Lent<Partial>>(*packet_lent_by(threadIdx.x)).value;
    sync_grid();
    if (threadIdx.x == 0 && lends_input) *lent = saved;
    __syncthreads();
    return neutral;
  }

 private:
  template <class Partial>
  struct alignas(Packet) Lent {
    Partial value;
  };

  // Well inside the block's first round of packets, wherever split_row() makes that begin.
  REGRAFT_DEVICE Packet* packet_lent_by(unsigned block) const {
    const T* const inside = results_ + (block * blockDim.x + 2) * kElements;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): rounds the address down.
    return reinterpret_cast<Packet*>(reinterpret_cast<std::uintptr_t>(inside) / sizeof(Packet) *
                                     sizeof(Packet));
  }

  template <class Function>
  REGRAFT_DEVICE void for_each_end(Function function) const {
    if (split_.has_head) function(split_.head);
    if (split_.has_tail) function(split_.tail);
  }

  // Loads a batch of packets before it uses any, to keep enough of them in flight.
  template <class Function>
  REGRAFT_DEVICE void for_each_packet(std::int64_t at, int step, Function function) const {
    constexpr bool kForward = kDirection == Direction::kForward;
    constexpr int kBatch = 2;
#pragma unroll 1
    for (int left = split_.packets; left > 0; left -= kBatch, at += kBatch * step) {
      Packet values[kBatch] = {};
      Packet gradients[kBatch] = {};
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (i < left) values[i] = load_packet(values_ + at + i * step);
      }
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (kForward || i >= left) continue;
        const T* const from = gradients_ + at + i * step;
        gradients[i] = is_packet_aligned(from) ? load_packet(from) : gather_packet(from);
      }
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (i >= left) continue;
        function(at + i * step, unpack<T>(values[i]),
                 unpack<T>(kForward ? values[i] : gradients[i]));
      }
    }
  }

  const T* values_;
  const T* gradients_;
  T* results_;
  RowSplit split_;
};

}  // namespace regraft::kernels::softmax
