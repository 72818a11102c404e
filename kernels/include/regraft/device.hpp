// What the device says about itself: the only source of the warp size and of launch limits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "regraft/status.hpp"

namespace regraft::kernels {

enum class Backend { kEmulated, kCuda, kHip };

[[nodiscard]] constexpr const char* name_of(Backend backend) {
  switch (backend) {
    case Backend::kEmulated:
      return "emulated";
    case Backend::kCuda:
      return "cuda";
    case Backend::kHip:
      return "hip";
  }
  return "unknown";
}

struct DeviceProperties {
  Backend backend = Backend::kEmulated;
  std::string name;
  std::string architecture;    // "sm_90", "gfx90a", "emulated-wave64".
  int compute_capability = 0;  // 90 for sm_90. 0 except on CUDA.
  int warp_size = 0;           // 0 means unknown, which current_device() never returns.
  int multiprocessors = 0;
  int max_threads_per_block = 0;
  int max_threads_per_multiprocessor = 0;
  int registers_per_multiprocessor = 0;
  int max_blocks_per_cluster = 1;              // Guaranteed; 1 without clusters.
  std::size_t max_shared_bytes_per_block = 0;  // The most that a launch may ask for.
  std::size_t shared_bytes_per_multiprocessor = 0;
  std::array<std::int64_t, 3> max_grid{};  // In blocks.
};

// The calling thread's current device. It is queried once, and the pointer stays valid for the life
// of the process. Fails when there is no device, or when the device reports no usable warp size.
Result<const DeviceProperties*> current_device();

}  // namespace regraft::kernels
