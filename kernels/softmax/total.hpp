// The sum over a row. For .cu files only.
#pragma once

#include <type_traits>

#include "portability/element.hpp"

namespace regraft::kernels::softmax {

// A sum's rounding goes into every result of its row, and going backward it is magnified where
// terms cancel. A 16-bit result hides that, but one in fp32 does not.
template <class T>
using Total = std::conditional_t<sizeof(T) == 2, float, double>;

// kCount is a power of two.
template <class T, int kCount, class Term>
REGRAFT_DEVICE Total<T> pairwise_sum(const Term* terms) {
  if constexpr (kCount == 1) {
    return terms[0];
  } else {
    return pairwise_sum<T, kCount / 2>(terms) + pairwise_sum<T, kCount / 2>(terms + kCount / 2);
  }
}

// The sum of function(value, gradient), which may return a Total.
template <class T, int kCount, class Function>
REGRAFT_DEVICE Total<T> sum_over(const Wide<T> (&values)[kCount],
                                 const Wide<T> (&gradients)[kCount], Function function) {
  Total<T> terms[kCount];
#pragma unroll
  for (int k = 0; k < kCount; ++k) terms[k] = function(values[k], gradients[k]);
  return pairwise_sum<T, kCount>(terms);
}

}  // namespace regraft::kernels::softmax
