// Finding out what this machine has, through the vendors' own tools: we link no GPU library.
#pragma once

#include <vector>

#include "base/cancel.hpp"
#include "runner/messages.hpp"

namespace regraft::runner {

[[nodiscard]] Inventory detect_inventory(const Cancel& cancel);

// Asks the compilers, which can take a second, and only for vendors that have a device.
void add_toolkit_versions(std::vector<Device>& devices, const Cancel& cancel);

}  // namespace regraft::runner
