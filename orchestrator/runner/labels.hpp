// Labels: detecting a machine's, matching them with a job's needs, and checking them against GPUs.
//
// Most labels are plain words. These describe GPUs: `cuda` and `rocm`; an architecture such as
// `sm90` or `gfx942`; `wave32` and `wave64`; and `gpus:N`, for at least N of them.
#pragma once

#include <string>
#include <vector>

#include "runner/messages.hpp"

namespace regraft::runner {

using Labels = std::vector<std::string>;

[[nodiscard]] Labels detected_labels(const Inventory& inventory);
[[nodiscard]] bool satisfies(const Labels& labels, const Labels& needs);

// Whether the device agrees with every label that describes GPUs.
[[nodiscard]] bool matches(const Device& device, const Labels& labels);
// The largest `gpus:N`, else 1.
[[nodiscard]] std::size_t gpus_needed(const Labels& needs);

// A sentence about the first label that the hardware contradicts; empty if there is none. A wave
// size on a machine without a GPU is taken to mean an emulator's.
[[nodiscard]] std::string contradiction(const Labels& labels, const Inventory& inventory);

}  // namespace regraft::runner
