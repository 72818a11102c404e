// The emulator's settings, and the device that they describe.
#include <cstdlib>
#include <limits>
#include <string>

#include "emulator/block.hpp"
#include "regraft/device.hpp"
#include "regraft/emulator.hpp"

namespace regraft::kernels {
namespace {

std::string environment_or(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

Result<EmulatorSettings> settings_from_environment() {
  const std::string lanes = environment_or("REGRAFT_EMULATOR_LANES", "32");
  const std::string order = environment_or("REGRAFT_EMULATOR_ORDER", "interleaved");
  if (lanes != "32" && lanes != "64") {
    return Status(StatusCode::kInvalidArgument,
                  "REGRAFT_EMULATOR_LANES is '" + lanes + "'; choose 32 or 64");
  }
  if (order != "interleaved" && order != "greedy") {
    return Status(StatusCode::kInvalidArgument,
                  "REGRAFT_EMULATOR_ORDER is '" + order + "'; choose interleaved or greedy");
  }
  return EmulatorSettings{lanes == "64" ? 64 : 32,
                          order == "greedy" ? WarpOrder::kGreedy : WarpOrder::kInterleaved};
}

Result<EmulatorSettings>& settings_in_force() {
  static Result<EmulatorSettings> settings = settings_from_environment();
  return settings;
}

// Each limit is the lower of NVIDIA's and AMD's.
DeviceProperties emulated_device(int lanes) {
  DeviceProperties device;
  device.name = "Host emulator";
  device.architecture = "emulated-wave" + std::to_string(lanes);
  device.warp_size = lanes;
  device.multiprocessors = 1;
  device.max_threads_per_block = emulator::kMaxBlockThreads;
  device.max_threads_per_multiprocessor = 2048;
  device.registers_per_multiprocessor = 65536;
  device.max_shared_bytes_per_block = emulator::kMaxSharedBytes;
  device.shared_bytes_per_multiprocessor = emulator::kMaxSharedBytes;
  device.max_grid = {std::numeric_limits<std::int32_t>::max(), 65535, 65535};
  return device;
}

}  // namespace

Result<EmulatorSettings> emulator_settings() { return settings_in_force(); }

Status set_emulator_settings(EmulatorSettings settings) {
  if (settings.lanes != 32 && settings.lanes != 64) {
    return {StatusCode::kInvalidArgument,
            "the emulator has 32 or 64 lanes, not " + std::to_string(settings.lanes)};
  }
  settings_in_force() = settings;
  return {};
}

Result<const DeviceProperties*> current_device() {
  static const DeviceProperties wave32 = emulated_device(32);
  static const DeviceProperties wave64 = emulated_device(64);
  const Result<EmulatorSettings>& settings = settings_in_force();
  if (!settings.ok()) return settings.status();
  return settings->lanes == 64 ? &wave64 : &wave32;
}

}  // namespace regraft::kernels
