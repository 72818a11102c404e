// Devices that exist only as descriptions, for testing what is a pure function of one.
#pragma once

#include "regraft/device.hpp"

namespace regraft::kernels::testing {

inline DeviceProperties described_device(Backend backend, int warp_size) {
  DeviceProperties device;
  device.backend = backend;
  device.warp_size = warp_size;
  device.max_threads_per_block = 1024;
  return device;
}

inline DeviceProperties cuda32() { return described_device(Backend::kCuda, 32); }
inline DeviceProperties hip32() { return described_device(Backend::kHip, 32); }
inline DeviceProperties hip64() { return described_device(Backend::kHip, 64); }

}  // namespace regraft::kernels::testing
