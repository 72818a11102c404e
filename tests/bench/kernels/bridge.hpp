// What the C functions that Python calls have in common. bridge.py is the other side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "regraft/status.hpp"
#include "regraft/tensor.hpp"

namespace regraft::kernels::bridge {

// A tensor of up to four axes. One that is absent has rank 0.
struct Tensor {
  void* data;
  std::int32_t dtype;  // A DType.
  std::int32_t rank;
  std::int64_t sizes[4];
  std::int64_t strides[4];

  template <std::size_t Rank>
  [[nodiscard]] OutputTensor<Rank> view() const {
    OutputTensor<Rank> result;
    result.data = data;
    result.dtype = static_cast<DType>(dtype);
    std::copy_n(sizes, Rank, result.sizes.begin());
    std::copy_n(strides, Rank, result.strides.begin());
    return result;
  }
};

// What every function returns: null on success, else a message that lasts until the next failure.
inline const char* outcome(const Status& status) {
  if (status.ok()) return nullptr;
  thread_local std::string message;
  message = status.message();
  return message.c_str();
}

}  // namespace regraft::kernels::bridge
