// Softmax and log-softmax over the rows of a matrix, in fp16, bf16, fp32 or fp64.
//
// The tensors of a call share one type and one shape, [rows, columns]. The elements of a row are
// adjacent; rows may have any width up to 2^40, any stride and any element-aligned address. An
// output may be the very same view as an input, but may not otherwise overlap one. An empty matrix
// launches nothing. Arithmetic is in fp32, or fp64 for fp64, and results are deterministic.
//
// A -inf gets probability 0. A row that holds a NaN or +inf, or only -inf, becomes all NaN.
//
// Each call checks its arguments, queues its work on `stream` and returns. Safe from any thread.
#pragma once

#include "regraft/status.hpp"
#include "regraft/stream.hpp"
#include "regraft/tensor.hpp"

namespace regraft::kernels {

Status softmax_forward(const InputTensor<2>& input, const OutputTensor<2>& output,
                       Stream stream = {});

Status log_softmax_forward(const InputTensor<2>& input, const OutputTensor<2>& output,
                           Stream stream = {});

// `output` is the result of the matching forward call.
Status softmax_backward(const InputTensor<2>& output, const InputTensor<2>& grad_output,
                        const OutputTensor<2>& grad_input, Stream stream = {});

Status log_softmax_backward(const InputTensor<2>& output, const InputTensor<2>& grad_output,
                            const OutputTensor<2>& grad_input, Stream stream = {});

}  // namespace regraft::kernels
