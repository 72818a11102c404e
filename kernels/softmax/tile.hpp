// Many short rows in a block's shared memory, where a thread takes a whole row. For .cu files only.
//
// The rows lie end to end, so they are copied in and out as one run of packets whatever their
// width.
#pragma once

#include "portability/packet.hpp"
#include "softmax/plan.hpp"
#include "softmax/total.hpp"

namespace regraft::kernels::softmax {

// The team of a row that one thread has to itself.
struct Alone {
  template <class W, class Combine>
  REGRAFT_DEVICE W reduce(W value, Combine /*combine*/) const {
    return value;
  }
};

// One row of a tile, with the passes of Share. Results take the place of the values.
template <class T, Direction kDirection>
class TileRow {
  using W = Wide<T>;
  static constexpr int kElements = kPacketElements<T>;

 public:
  // At step i it takes packet i ^ twist, or if the row is not whole packets, element i ^ twist.
  REGRAFT_DEVICE TileRow(T* values, const T* gradients, int columns, int twist)
      : values_(values), gradients_(gradients), columns_(columns), twist_(twist) {}

  template <class Function>
  REGRAFT_DEVICE void visit(Function function) const {
    pass<false>([&](W value, W gradient) {
      function(value, gradient);
      return value;
    });
  }

  template <class Function>
  REGRAFT_DEVICE Total<T> sum(Function function) const {
    return pass<false>(function);
  }

  template <class Function>
  REGRAFT_DEVICE Total<T> replace_and_sum(Function function) const {
    return pass<true>(function);
  }

  template <class Function>
  REGRAFT_DEVICE void write(Function function) const {
    pass<true>(function);
  }

 private:
  // Returns the sum of the results. Groups of them go to two totals in turn, which halves the chain
  // of additions.
  template <bool kStores, class Function>
  REGRAFT_DEVICE Total<T> pass(Function function) const {
    Total<T> total = 0;
    Total<T> other = 0;
    const auto add = [&](Total<T> group) {
      const Total<T> sum = other + group;
      other = total;
      total = sum;
    };
    int column = 0;
    if (columns_ % kElements == 0) {
#pragma unroll 1
      for (; column < columns_; column += kElements) {
        add(map_packet<kStores>(column ^ (twist_ * kElements), function));
      }
      return total + other;
    }
#pragma unroll 1
    for (; column + kElements <= columns_; column += kElements) {
      add(map_elements<kStores, kElements>(column, function));
    }
    if (kElements > 4 && (columns_ & 4) != 0) other += map_elements<kStores, 4>(column, function);
    if (kElements > 2 && (columns_ & 2) != 0)
      other += map_elements<kStores, 2>(columns_ & ~3, function);
    if ((columns_ & 1) != 0) other += map_elements<kStores, 1>(columns_ - 1, function);
    return total + other;
  }

  template <bool kStores, class Function>
  REGRAFT_DEVICE Total<T> map_packet(int column, Function function) const {
    Unpacked<T> values = unpack<T>(load_packet(values_ + column));
    const Unpacked<T> others =
        kDirection == Direction::kForward ? values : unpack<T>(load_packet(gradients_ + column));
    if constexpr (kStores) {
#pragma unroll
      for (int k = 0; k < kElements; ++k) values.at[k] = function(values.at[k], others.at[k]);
      store_packet(values_ + column, pack(values));
      return pairwise_sum<T, kElements>(values.at);
    } else {
      return sum_over<T>(values.at, others.at, function);
    }
  }

  template <bool kStores, int kCount, class Function>
  REGRAFT_DEVICE Total<T> map_elements(int column, Function function) const {
    decltype(function(W{}, W{})) results[kCount];
#pragma unroll
    for (int k = 0; k < kCount; ++k) {
      const W value = widen(values_[column + twisted(k)]);
      results[k] = function(value, kDirection == Direction::kForward
                                       ? value
                                       : widen(gradients_[column + twisted(k)]));
    }
    if constexpr (kStores) {
#pragma unroll
      for (int k = 0; k < kCount; ++k) values_[column + twisted(k)] = narrow<T>(results[k]);
    }
    return pairwise_sum<T, kCount>(results);
  }

  // k ^ twist_, in a form that folds into the address. Elements are twisted only by 0 or 2.
  REGRAFT_DEVICE int twisted(int k) const {
    if constexpr (sizeof(T) != 2) return k;
    return (k & 2) == 0 ? k + twist_ : k - twist_;
  }

  T* values_;
  const T* gradients_;
  int columns_;
  int twist_;
};

// Every thread of the block calls these two, for a run of `count` elements.
template <class T>
REGRAFT_DEVICE void start_tile_load(T* tile, const T* from, int count) {
  constexpr int kElements = kPacketElements<T>;
  const int thread = threadIdx.x;
  const int step = kTileThreads * kElements;
  const int whole = count / kElements * kElements;
  if (is_packet_aligned(from)) {
#pragma unroll 4
    for (int i = thread * kElements; i < whole; i += step) {
      start_packet_copy(reinterpret_cast<Packet*>(tile + i), from + i);
    }
  } else {
#pragma unroll 2
    for (int i = thread * kElements; i < whole; i += step) {
      store_packet(tile + i, gather_packet(from + i));
    }
  }
  if (whole + thread < count) tile[whole + thread] = from[whole + thread];
}

template <class T>
REGRAFT_DEVICE void store_tile(T* to, const T* tile, int count) {
  constexpr int kElements = kPacketElements<T>;
  const int thread = threadIdx.x;
  const int whole = is_packet_aligned(to) ? count / kElements * kElements : 0;
#pragma unroll 2
  for (int i = thread * kElements; i < whole; i += kTileThreads * kElements) {
    store_packet(to + i, load_packet(tile + i));
  }
#pragma unroll 2
  for (int i = whole + thread; i < count; i += kTileThreads) to[i] = tile[i];
}

// Loads the block's tile of `rounds` rows a thread, calls `function` on each TileRow, and stores
// the results.
template <class T, Direction kDirection, class Function>
REGRAFT_DEVICE void for_each_row_of_tile(const Problem& problem, int rounds, Function function) {
  const int thread = threadIdx.x;
  const int columns = static_cast<int>(problem.columns);
  const int capacity = rounds * kTileThreads;
  const std::int64_t first_row = std::int64_t{blockIdx.x} * capacity;
  const std::int64_t first = first_row * columns;
  const int rows =
      problem.rows - first_row < capacity ? static_cast<int>(problem.rows - first_row) : capacity;
  T* const values = dynamic_shared<T>();
  T* const gradients = values + (kDirection == Direction::kForward ? 0 : capacity * columns);
  start_tile_load(values, static_cast<const T*>(problem.values.data) + first, rows * columns);
  if constexpr (kDirection == Direction::kBackward) {
    start_tile_load(gradients, static_cast<const T*>(problem.gradients.data) + first,
                    rows * columns);
  }

  // Neighbouring threads must reach different banks. Rows of an even number of packets or words
  // would meet, so they start at different ones. Rows that end in half a word alternate by warp.
  const int packets = columns / kPacketElements<T> | 8;
  const int word_twist = sizeof(T) == 2 && columns % 4 == 0 ? thread / 16 % 2 * 2 : 0;
  const int twist =
      columns % kPacketElements<T> == 0 ? thread % 8 * (packets & -packets) / 8 : word_twist;
  const int own_row = sizeof(T) == 2 && columns % 2 != 0 ? thread % 32 * 2 + thread / 32 : thread;

  finish_packet_copies();
  __syncthreads();
#pragma unroll 1
  for (int row = own_row; row < rows; row += kTileThreads) {
    function(
        TileRow<T, kDirection>(values + row * columns, gradients + row * columns, columns, twist));
  }
  __syncthreads();
  store_tile(static_cast<T*>(problem.results.data) + first, values, rows * columns);
}

}  // namespace regraft::kernels::softmax
