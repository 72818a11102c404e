// The softmax entry points, for softmax.py.
#include "bridge.hpp"
#include "regraft/softmax.hpp"

namespace regraft::kernels::bridge {

extern "C" const char* bridge_softmax_forward(int logarithmic, const Tensor* input,
                                              const Tensor* output, void* stream) {
  const auto forward = logarithmic != 0 ? log_softmax_forward : softmax_forward;
  return outcome(forward(input->view<2>(), output->view<2>(), {stream}));
}

extern "C" const char* bridge_softmax_backward(int logarithmic, const Tensor* output,
                                               const Tensor* grad_output, const Tensor* grad_input,
                                               void* stream) {
  const auto backward = logarithmic != 0 ? log_softmax_backward : softmax_backward;
  return outcome(
      backward(output->view<2>(), grad_output->view<2>(), grad_input->view<2>(), {stream}));
}

}  // namespace regraft::kernels::bridge
