// Runs a planned softmax on the device.
#pragma once

#include "regraft/stream.hpp"
#include "softmax/plan.hpp"

namespace regraft::kernels::softmax {

// Launches as many grids as the rows need.
Status run(const Problem& problem, const Plan& plan, Stream stream);

// The second argument is rounds_of() the plan.
using Kernel = void (*)(Problem, int);

[[nodiscard]] Kernel forward_kernel_for(DType dtype, bool holds_rows);
[[nodiscard]] Kernel backward_kernel_for(DType dtype, bool holds_rows);

// Whether the code that the current device has loaded can work in clusters.
Result<bool> kernels_have_clusters();

}  // namespace regraft::kernels::softmax
