// The seam between the checked entry points and kernels tuned for one kind of device. An entry
// point asks whether the fast path accepts its problem, and otherwise runs the portable kernels.
// Each build links one implementation: cuda/ for CUDA, tiled/ for HIP and the emulator, and
// no_fast_path.cpp if it is only for chips before sm_80.
//
// A problem that gets here is valid, and none of its sizes is 0, though a packed sequence may be
// empty on either side. Pointers are aligned to their element and no further. `operation` names the
// public call, for the checked launch path.
#pragma once

#include <cstddef>
#include <vector>

#include "attention/path.hpp"
#include "attention/problem.hpp"
#include "regraft/device.hpp"

namespace regraft::kernels::attention::fast {

// Its tuned paths, with the one that it takes by itself first.
[[nodiscard]] std::vector<AttentionPath> paths_of(const DeviceProperties& device);

[[nodiscard]] bool accepts_forward(const Problem& problem, const DeviceProperties& device);
[[nodiscard]] bool accepts_backward(const BackwardProblem& problem, const DeviceProperties& device);

// Whether the current device can load the tuned kernels. A build may leave its generation out.
Result<bool> is_loadable();

// What backward() needs if it accepts the problem, or 0 if it never would. Callers size a workspace
// before they have tensors, so this must not look at data pointers.
[[nodiscard]] std::size_t workspace_bytes(const BackwardProblem& problem,
                                          const DeviceProperties& device);

Status forward(const char* operation, const Problem& problem, const DeviceProperties& device,
               Stream stream);
Status backward(const char* operation, const BackwardProblem& problem,
                const DeviceProperties& device, Stream stream);

}  // namespace regraft::kernels::attention::fast
