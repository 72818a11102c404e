// Settings of the host emulator. These functions exist only in the emulated backend.
#pragma once

#include "regraft/status.hpp"

namespace regraft::kernels {

// Each order hides races that the other shows, so test in both.
enum class WarpOrder {
  kInterleaved,  // First to last; warps take turns at every shuffle.
  kGreedy,       // Last to first; a warp runs until a block barrier stops it.
};

struct EmulatorSettings {
  int lanes = 32;  // The warp size: 32 or 64.
  WarpOrder order = WarpOrder::kInterleaved;
};

// The settings in force. Until they are set, they come from REGRAFT_EMULATOR_LANES (32 or 64) and
// REGRAFT_EMULATOR_ORDER (interleaved or greedy); any other value there is an error.
Result<EmulatorSettings> emulator_settings();

// Applies to the whole process. Do not call it while another thread is inside the library.
Status set_emulator_settings(EmulatorSettings settings);

}  // namespace regraft::kernels
