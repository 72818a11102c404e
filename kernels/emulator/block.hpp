// Runs the threads of a grid as fibers, one block after another.
#pragma once

#include <cstddef>

#include "regraft/emulator.hpp"
#include "runtime/launch.hpp"

namespace regraft::kernels::emulator {

inline constexpr int kMaxBlockThreads = 1024;
inline constexpr std::size_t kMaxSharedBytes = std::size_t{64} << 10;
inline constexpr std::size_t kMaxNvidiaSharedBytes = std::size_t{163} << 10;  // As on sm_80.

// `shape` must be within the limits above, and only one grid may run at a time. An access to
// unmapped memory, or a wait that can never end, stops the grid with kDeviceFault.
Status run_grid(const KernelCall& call, const LaunchShape& shape, EmulatorSettings settings);

}  // namespace regraft::kernels::emulator
