// Runs a planned softmax on the device.
#pragma once

#include "regraft/stream.hpp"
#include "softmax/plan.hpp"

namespace regraft::kernels::softmax {

// Launches as many grids as the rows need.
Status run(const Problem& problem, const Plan& plan, Stream stream);

// One grid each.
Status launch_forward(const Problem& problem, const Plan& plan, Stream stream);
Status launch_backward(const Problem& problem, const Plan& plan, Stream stream);

// Whether these kernels were compiled for a target that has clusters.
[[nodiscard]] bool kernels_have_clusters();

}  // namespace regraft::kernels::softmax
