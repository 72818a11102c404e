// What tests can learn of a launch beyond its results.
#pragma once

#include <cstdint>

namespace regraft::kernels::emulator {

// How many threads have fallen back on a slow path. Such a path mends the NaN that a race or a read
// of unwritten memory leaves, so a test that is after those must see that none was taken.
inline std::int64_t slow_paths_taken = 0;

}  // namespace regraft::kernels::emulator
