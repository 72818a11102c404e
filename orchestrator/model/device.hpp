// What a worker finds on its machine.
#pragma once

#include <string>
#include <vector>

namespace regraft {

struct Device {
  std::string vendor{};        // "nvidia" or "amd".
  std::string model{};         // "NVIDIA H100 80GB HBM3".
  std::string architecture{};  // "sm90", "gfx942".
  int warp_size = 0;
  std::string driver{};
  std::string toolkit{};  // Empty where no compiler is installed.
  std::string id{};       // What selects it alone: a UUID, else its index.

  friend bool operator==(const Device&, const Device&) = default;
};

// "2 x NVIDIA H100 (sm90, warp 32, driver 580.65, CUDA 13.0)"; empty for no devices.
[[nodiscard]] std::string describe(const std::vector<Device>& devices);

}  // namespace regraft
