// Reading what the vendors' tools print.
#pragma once

#include <string_view>

#include "base/process.hpp"
#include "runner/messages.hpp"

namespace regraft::runner {

inline constexpr std::string_view kNvidiaQuery =
    "--query-gpu=index,uuid,compute_cap,driver_version,ecc.errors.uncorrected.volatile.total,name";

// Each adds the devices that a program started in `environment` would see.
void read_nvidia_smi(std::string_view csv, const Environment& environment, Inventory& inventory);
void read_rocminfo(std::string_view text, const Environment& environment, Inventory& inventory);

// "CUDA 13.0" from `nvcc --version`, "HIP 6.2.41133" from `hipcc --version`; else empty.
[[nodiscard]] std::string read_toolkit_version(std::string_view text);

}  // namespace regraft::runner
