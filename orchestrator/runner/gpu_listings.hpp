// Reading what the vendors' tools print.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/process.hpp"
#include "runner/messages.hpp"

namespace regraft::runner {

inline constexpr std::string_view kNvidiaQuery =
    "--query-gpu=index,uuid,compute_cap,driver_version,ecc.errors.uncorrected.volatile.total,name";

struct NvidiaAnswers {
  std::string cards{};    // To kNvidiaQuery.
  std::string names{};    // To `-L`, which alone names MIG instances.
  std::string details{};  // To `-q -x`, which alone has their ECC errors.
};

// Each adds the devices that a program started in `environment` would see. A partition of a card is
// a device. NVIDIA's indices are nvidia-smi's; where CUDA's own may differ, `failures` says so.
void read_nvidia_smi(const NvidiaAnswers& answers, const Environment& environment,
                     Inventory& inventory);
// Devices are named by index, unless `uuids_select` and no other that is listed has their UUID.
void read_rocminfo(std::string_view text, const Environment& environment, Inventory& inventory,
                   bool uuids_select = true);

// Of each GPU that rocminfo lists and that has one.
[[nodiscard]] std::vector<std::string> rocm_uuids(std::string_view text);

// What a tool that failed says of the cause, on one line, and the remedy where we know it.
[[nodiscard]] std::string complaint_in(std::string_view output);

// "CUDA 13.0" from `nvcc --version`, "HIP 6.2.41133" from `hipcc --version`; else empty.
[[nodiscard]] std::string read_toolkit_version(std::string_view text);

}  // namespace regraft::runner
