// Host memory between two unmapped regions, so that an access just outside it faults.
#pragma once

#include <cstddef>
#include <span>

#include "regraft/status.hpp"

namespace regraft::kernels::emulator {

// Maps at least `bytes`, in whole pages that cost nothing until they are touched.
Result<std::span<std::byte>> map_guarded_pages(std::size_t bytes);

// Unmaps the pages that hold `inside`, which must reach into the first and the last of them.
void unmap_guarded_pages(std::span<std::byte> inside);

}  // namespace regraft::kernels::emulator
