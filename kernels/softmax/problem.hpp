// A softmax call whose arguments have been checked.
#pragma once

#include <cstdint>

#include "regraft/dtype.hpp"

namespace regraft::kernels::softmax {

enum class Direction { kForward, kBackward };

template <class Void>
struct Rows {
  Void* data = nullptr;
  std::int64_t stride = 0;  // In elements.
};

struct Problem {
  const char* operation = "";
  Direction direction = Direction::kForward;
  bool logarithmic = false;
  DType dtype = DType::kFloat32;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  Rows<const void> values;     // The input going forward, the forward result going backward.
  Rows<const void> gradients;  // Backward only.
  Rows<void> results;
};

}  // namespace regraft::kernels::softmax
