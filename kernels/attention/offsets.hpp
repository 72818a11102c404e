// The check of cu_seqlens values, which live on the device.
#pragma once

#include <cstdint>

#include "regraft/attention.hpp"

namespace regraft::kernels::attention {

// For `sequences` that passed check_sequence_bounds(). Waits for the stream.
Status check_offsets(const char* operation, const Sequences& sequences, std::int64_t total_q,
                     std::int64_t total_k, Stream stream);

}  // namespace regraft::kernels::attention
