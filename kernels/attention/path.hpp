// A family of attention kernels that a device can run.
#pragma once

#include <string>

#include "regraft/device.hpp"

namespace regraft::kernels::attention {

struct AttentionPath {
  std::string name;         // "hopper", "mma", "mfma", "wmma" or "portable".
  DeviceProperties device;  // Calls take the path, where it suits them, if they assume this.
};

}  // namespace regraft::kernels::attention
