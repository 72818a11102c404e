// Device memory with unmapped addresses on both sides, so that an access outside it faults. HIP
// gets ordinary memory, and relies on the margins of GuardedBuffer.
#pragma once

#include <cstddef>
#include <memory>

namespace regraft::kernels::testing {

struct GuardedRegion {
  std::shared_ptr<std::byte> begin;
  std::size_t bytes = 0;
};

// At least `bytes`, in whole pages. Throws std::runtime_error on failure.
GuardedRegion map_guarded_region(std::size_t bytes);

}  // namespace regraft::kernels::testing
