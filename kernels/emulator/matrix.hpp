// The matrix instructions of portability/matrix.hpp on the emulator. Each waits for the warp, and
// faults unless it is whole, has the instruction's number of lanes, and is all at that instruction.
#pragma once

#include <cstdint>

#include "emulator/matrix_layouts.hpp"

namespace regraft::kernels::emulator {

// The pointers are to this lane's registers. `half` tells fp16 from bf16.
void multiply(Instruction instruction, bool half, float* d, const std::uint32_t* a,
              const std::uint32_t* b);

// ldmatrix.x4. `row` is this lane's 16 bytes of shared memory.
void load_matrices(std::uint32_t* registers, const void* row, bool transposed);

}  // namespace regraft::kernels::emulator
