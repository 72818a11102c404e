// The graph's operations as one plain kernel each. They are the fallback and the yardstick for
// fusion, and are written to be evidently right on any view, not to be fast.
#pragma once

#include "regraft/graph.hpp"

namespace regraft::kernels::fusion {

// Operands have been broadcast to `out`, along every axis that the operation does not sum over.
Status run_matmul(const InputTensor<4>& left, const InputTensor<4>& right,
                  const OutputTensor<4>& out, Stream stream);
Status run_scale(const InputTensor<4>& x, float factor, const OutputTensor<4>& out, Stream stream);
Status run_mask(const InputTensor<4>& x, const InputTensor<4>& mask, const OutputTensor<4>& out,
                Stream stream);
// Along the last axis.
Status run_softmax(const InputTensor<4>& x, const OutputTensor<4>& out, Stream stream);

}  // namespace regraft::kernels::fusion
