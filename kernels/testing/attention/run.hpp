// For tests: runs attention cases on every path of the device.
#pragma once

#include <functional>

#include "testing/attention/device_run.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::testing {

// Calls `body` once on each of attention::paths_of() this device.
void on_every_attention_path(const std::function<void()>& body);

// Whether forward and backward agree with the fp64 reference on every path.
::testing::AssertionResult matches_reference(const AttentionCase& problem,
                                             const AttentionInputs& inputs);
::testing::AssertionResult matches_reference(const AttentionCase& problem);

}  // namespace regraft::kernels::testing
