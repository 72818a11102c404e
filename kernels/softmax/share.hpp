// One thread's share of a row that its team holds, and passes over it. For .cu files only.
#pragma once

#include "softmax/problem.hpp"
#include "softmax/row_split.hpp"
#include "softmax/team.hpp"
#include "softmax/total.hpp"

namespace regraft::kernels::softmax {

// One input's elements. Its packets are copied to slots of shared memory that only this
// thread touches, so no barrier is needed; unlike registers, their number is chosen at run time.
template <class T>
class Input {
 public:
  // `slots` is this thread's first, and `slot_step` the distance to its next.
  REGRAFT_DEVICE Input(const T* row, const RowSplit& split, Packet* slots, int slot_step)
      : slots_(slots), slot_step_(slot_step) {
    // Loaded first and widened only when used, so that their latency overlaps the packets'.
    if (split.has_head) head = row[split.head];
    if (split.has_tail) tail = row[split.tail];
    const T* from = row + split.first;
    if (is_packet_aligned(from)) {
#pragma unroll 4
      for (int i = 0; i < split.packets; ++i, from += split.step) start_packet_copy(&slot(i), from);
    } else {
#pragma unroll 1
      for (int i = 0; i < split.packets; ++i, from += split.step) slot(i) = gather_packet(from);
    }
  }

  REGRAFT_DEVICE Unpacked<T> packet(int i) const { return unpack<T>(load_packet(&slot(i))); }

  REGRAFT_DEVICE Packet& slot(int i) const { return slots_[i * slot_step_]; }

  T head{};
  T tail{};

 private:
  Packet* slots_;
  int slot_step_;
};

// The same elements of the values and, going backward, of the gradients. Functions are called as
// f(value, gradient); going forward the gradient is the value again.
template <class T, Direction kDirection>
class Share {
 public:
  // The last block's spare teams get an empty share, and still take part in reductions.
  REGRAFT_DEVICE Share(const Problem& problem, int rounds, const Team<T>& team)
      : row_(team.row() < problem.rows ? team.row() : 0),
        split_(split_row(row_of(problem.values), team.row() < problem.rows ? problem.columns : 0,
                         team.rank(), team.size(), team.row() < problem.rows ? rounds : 0)),
        results_(static_cast<T*>(problem.results.data) + row_ * problem.results.stride),
        values_(input(problem.values, 0)),
        gradients_(kInputs == 2 ? input(problem.gradients, 1) : values_) {
    finish_packet_copies();
  }

  template <class Function>
  REGRAFT_DEVICE void visit(Function function) const {
    if (split_.has_head) map_head(function);
    if (split_.has_tail) map_tail(function);
#pragma unroll 2
    for (int i = 0; i < split_.packets; ++i) {
      map_packet(i, [&](Wide<T> value, Wide<T> gradient) {
        function(value, gradient);
        return value;
      });
    }
  }

  // The function may return a Total.
  template <class Function>
  REGRAFT_DEVICE Total<T> sum(Function function) const {
    Total<T> total = 0;
    if (split_.has_head) total += map_head(function);
    if (split_.has_tail) total += map_tail(function);
#pragma unroll 2
    for (int i = 0; i < split_.packets; ++i) {
      const Unpacked<T> values = values_.packet(i);
      const Unpacked<T> others = kInputs == 2 ? gradients_.packet(i) : values;
      total += sum_over<T>(values.at, others.at, function);
    }
    return total;
  }

  // As sum(), and the results replace the held values. T must be able to hold them exactly.
  template <class Function>
  REGRAFT_DEVICE Total<T> replace_and_sum(Function function) {
    static_assert(std::is_same_v<T, Wide<T>>);
    Total<T> total = 0;
    if (split_.has_head) total += values_.head = map_head(function);
    if (split_.has_tail) total += values_.tail = map_tail(function);
#pragma unroll 2
    for (int i = 0; i < split_.packets; ++i) {
      const Unpacked<T> results = map_packet(i, function);
      store_packet(&values_.slot(i), pack(results));
      total += pairwise_sum<T, kPacketElements<T>>(results.at);
    }
    return total;
  }

  // Stores the function's results. They may overwrite an input: no other thread reads these places.
  template <class Function>
  REGRAFT_DEVICE void write(Function function) const {
    if (split_.has_head) results_[split_.head] = narrow<T>(map_head(function));
    if (split_.has_tail) results_[split_.tail] = narrow<T>(map_tail(function));
    T* to = results_ + split_.first;
    const bool aligned = is_packet_aligned(to);
#pragma unroll 1
    for (int i = 0; i < split_.packets; ++i, to += split_.step) {
      const Packet packet = pack(map_packet(i, function));
      if (aligned) {
        store_packet(to, packet);
      } else {
        scatter_packet(to, packet);
      }
    }
  }

 private:
  static constexpr int kInputs = kDirection == Direction::kForward ? 1 : 2;

  REGRAFT_DEVICE const T* row_of(const Rows<const void>& rows) const {
    return static_cast<const T*>(rows.data) + row_ * rows.stride;
  }

  REGRAFT_DEVICE Input<T> input(const Rows<const void>& rows, int index) const {
    const int threads = blockDim.x * blockDim.y;
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    constexpr std::size_t kScratchPackets = kScratchBytes / sizeof(Packet);
    Packet* slots = dynamic_shared<Packet>() + kScratchPackets;
    return {row_of(rows), split_, slots + index * threads + thread, kInputs * threads};
  }

  REGRAFT_DEVICE const Input<T>& gradients() const { return kInputs == 2 ? gradients_ : values_; }

  template <class Function>
  REGRAFT_DEVICE auto map_head(Function function) const {
    return function(widen(values_.head), widen(gradients().head));
  }

  template <class Function>
  REGRAFT_DEVICE auto map_tail(Function function) const {
    return function(widen(values_.tail), widen(gradients().tail));
  }

  template <class Function>
  REGRAFT_DEVICE Unpacked<T> map_packet(int i, Function function) const {
    Unpacked<T> values = values_.packet(i);
    const Unpacked<T> others = kInputs == 2 ? gradients_.packet(i) : values;
#pragma unroll
    for (int k = 0; k < kPacketElements<T>; ++k)
      values.at[k] = function(values.at[k], others.at[k]);
    return values;
  }

  std::int64_t row_;
  RowSplit split_;
  T* results_;
  Input<T> values_;
  Input<T> gradients_;
};

// e^x, as exactly as a result of type T deserves.
template <class T>
REGRAFT_DEVICE Wide<T> exponential(Wide<T> x) {
  if constexpr (sizeof(T) == 2) {
    return fast_exp2(x * 1.4426950408889634F);
  } else if constexpr (sizeof(T) == 4) {
    return expf(x);
  } else {
    return exp(x);
  }
}

}  // namespace regraft::kernels::softmax
