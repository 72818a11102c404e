// Describes an operand to Hopper's copy engine, so that the hardware clips every copy to its
// sequence and head size: loads past either give zeros, and stores are dropped.
//
// The engine knows only fixed bounds, so a packed sequence is addressed from its end. The row axis
// is declared kRowWindow long, and a sequence takes its last `length` positions. A second axis of
// the same stride says where the sequence ends, and a third subtracts the window again: its stride
// is chosen so that kRowWindow steps wrap round 2^64.
#pragma once

#include <cuda.h>

#include <cstdint>

#include "attention/problem.hpp"
#include "regraft/status.hpp"

namespace regraft::kernels::attention::fast {

inline constexpr int kRowWindow = 1 << 30;
static_assert(kMaxSequenceLength < kRowWindow);

// Whether the driver offers tensor maps. Nothing else here may be used without.
[[nodiscard]] bool can_map_tensors();

// Whether the copy engine can address an operand that is already known to be aligned.
[[nodiscard]] bool is_mappable(const Problem& problem, const Side& side, const Operand& operand);

// Makes the maps of one launch, and keeps the first failure.
class TensorMapper {
 public:
  TensorMapper(const char* operation, const Problem& problem)
      : operation_(operation), problem_(problem) {}

  // For copies of `box_rows` rows of one panel, from rows of `columns` elements.
  [[nodiscard]] CUtensorMap queries(const Operand& operand, int columns, int box_rows);
  [[nodiscard]] CUtensorMap keys(const Operand& operand, int columns, int box_rows);
  // As keys(), but ending at Sequence::seen_keys().
  [[nodiscard]] CUtensorMap seen_keys(const Operand& operand, int columns, int box_rows);

  [[nodiscard]] Status status() const;

 private:
  CUtensorMap map(const Side& side, const Operand& operand, int columns, int dense_rows,
                  int box_rows);

  const char* operation_;
  const Problem& problem_;
  CUresult failure_ = CUDA_SUCCESS;
};

}  // namespace regraft::kernels::attention::fast
