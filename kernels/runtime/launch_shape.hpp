// The geometry of one kernel launch.
#pragma once

#include <cstddef>
#include <cstdint>

namespace regraft::kernels {

// Code for an earlier compute capability takes each block of a cluster to be alone.
inline constexpr int kClusterCapability = 90;

// The most on any device. Past DeviceProperties::max_blocks_per_cluster, ask can_schedule() first.
inline constexpr int kMaxClusterBlocks = 16;

// Wide and signed, so that an oversized grid is refused rather than truncated.
struct Extent {
  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;

  friend bool operator==(const Extent&, const Extent&) = default;
};

struct LaunchShape {
  Extent grid{};
  Extent block{};
  std::size_t shared_bytes = 0;  // Dynamic shared memory, up to the device's opt-in limit.
  int cluster_blocks = 1;        // Along x. More than 1 needs a device with clusters.
  // All blocks run at once, and so may call sync_grid(). kUnsupported where they cannot.
  bool cooperative = false;
  // The kernel never runs on AMD, so the emulator grants it the shared memory of sm_80.
  bool nvidia_only = false;
};

}  // namespace regraft::kernels
