// `regraft-kernels device`: a device's properties, and the configs that follow from them.
#pragma once

#include <string>

#include "regraft/device.hpp"

namespace regraft::kernels::tools {

Result<std::string> describe_device(const DeviceProperties& device);

}  // namespace regraft::kernels::tools
