// The workspace of a backward pass. Blocks own keys, so dk and dv are summed in registers, while
// each adds its share of dq to fp32 sums here.
//
// Queries are kept in slabs of 16, and a sequence starts a new slab with its first query that sees
// a key. A slab's sums are in the order of the registers that add to them, so that a warp's
// additions are contiguous.
#pragma once

#include <cstddef>
#include <cstdint>

#include "attention/problem.hpp"

namespace regraft::kernels::attention::fast {

inline constexpr int kSlabRows = 16;

// A workspace starts with the flag that has the portable kernels redo the pass, in so many bytes.
inline constexpr int kFlagBytes = 16;

// Weights are restored from a log-sum-exp in fp32, whose rounding they inherit as a relative error:
// at this size, half a percent.
inline constexpr float kHugeLog2Sum = 1 << 16;

// The kernels are built for three head sizes, and pad others with zeros.
[[nodiscard]] constexpr int padded_head_size(int size) {
  if (size <= 64) return 64;
  return size <= 128 ? 128 : 256;
}

[[nodiscard]] constexpr int padded_head_size(const Problem& problem) {
  return padded_head_size(problem.head_size > problem.value_size ? problem.head_size
                                                                 : problem.value_size);
}

// What the gradient of a query's scores needs from the forward pass.
struct alignas(8) RowStatistics {
  float log2_sum;  // The log-sum-exp, to base 2.
  float dot;       // Of out and dout.
};

struct GradientScratch {
  int* spoiled;  // Set if the gradients cannot be trusted, for the portable kernels to redo.
  RowStatistics* statistics;
  float* sums;
  std::int64_t slabs;  // For each head.
  int slab_floats;

  [[nodiscard]] static std::size_t bytes(const Problem& problem) {
    const std::size_t row_bytes = sizeof(RowStatistics) + sizeof(float) * padded_head_size(problem);
    return kHeaderBytes + rows_of(problem) * row_bytes;
  }

  [[nodiscard]] static GradientScratch of(const BackwardProblem& problem) {
    char* const first = static_cast<char*>(problem.workspace);
    // Whole cache lines suit the additions best.
    char* const aligned =
        first + (kHeaderBytes - reinterpret_cast<std::uintptr_t>(first) % kHeaderBytes);
    auto* const statistics = reinterpret_cast<RowStatistics*>(aligned);
    return {reinterpret_cast<int*>(first), statistics,
            reinterpret_cast<float*>(statistics + rows_of(problem)), slabs_of(problem),
            kSlabRows * padded_head_size(problem)};
  }

  // A packed sequence wastes less than one slab, so this needs no prefix sum.
  [[nodiscard]] static REGRAFT_HOST_DEVICE std::int64_t first_slab(const Problem& problem,
                                                                   int batch) {
    if (problem.packed) return std::int64_t{batch} + problem.queries.span(batch).begin / kSlabRows;
    return std::int64_t{batch} * ((problem.queries.rows + kSlabRows - 1) / kSlabRows);
  }

  [[nodiscard]] REGRAFT_HOST_DEVICE RowStatistics* statistics_of(int head,
                                                                 std::int64_t slab) const {
    return statistics + (head * slabs + slab) * kSlabRows;
  }

  [[nodiscard]] REGRAFT_HOST_DEVICE float* sums_of(int head, std::int64_t slab) const {
    return sums + (head * slabs + slab) * slab_floats;
  }

 private:
  static constexpr std::size_t kHeaderBytes = 128;

  static std::int64_t slabs_of(const Problem& problem) {
    if (problem.packed) return std::int64_t{problem.batch} + problem.queries.rows / kSlabRows;
    return first_slab(problem, problem.batch);
  }

  static std::size_t rows_of(const Problem& problem) {
    return static_cast<std::size_t>(slabs_of(problem)) * kSlabRows * problem.queries.heads;
  }
};

}  // namespace regraft::kernels::attention::fast
