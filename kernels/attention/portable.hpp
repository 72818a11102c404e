// Attention kernels that take every valid problem and run on CUDA, HIP and the emulator alike. They
// compute in fp32, give the same bits on every run, and let nothing that is masked reach a result.
#pragma once

#include <cstddef>

#include "attention/problem.hpp"
#include "regraft/device.hpp"

namespace regraft::kernels::attention::portable {

Status forward(const char* operation, const Problem& problem, const DeviceProperties& device,
               Stream stream);

// A multiple of 16.
[[nodiscard]] std::size_t workspace_bytes(const BackwardProblem& problem);

// `only_if`, unless null, points to a flag in device memory. While it is 0 the kernels do nothing,
// and they are launched on a small grid so that doing nothing is cheap.
Status backward(const char* operation, const BackwardProblem& problem,
                const DeviceProperties& device, Stream stream, const int* only_if = nullptr);

}  // namespace regraft::kernels::attention::portable
