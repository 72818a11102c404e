// Checks the tensors of a softmax call against the contract in regraft/softmax.hpp.
#pragma once

#include <initializer_list>

#include "regraft/status.hpp"
#include "regraft/tensor.hpp"

namespace regraft::kernels::softmax {

struct Argument {
  const char* name;
  InputTensor<2> tensor;
};

// A refusal names the tensor and gives its sizes.
Status check_arguments(std::initializer_list<Argument> inputs, const Argument& output);

}  // namespace regraft::kernels::softmax
