// Runs a planned softmax on the device.
#pragma once

#include "regraft/stream.hpp"
#include "softmax/plan.hpp"

namespace regraft::kernels::softmax {

// Launches as many grids as the rows need.
Status run(const Problem& problem, const Plan& plan, Stream stream);

using Kernel = void (*)(Problem, Division);

[[nodiscard]] Kernel forward_kernel_for(DType dtype, Method method);
[[nodiscard]] Kernel backward_kernel_for(DType dtype, Method method);

// Whether the code that the current device has loaded can work in clusters.
Result<bool> kernels_have_clusters();

}  // namespace regraft::kernels::softmax
