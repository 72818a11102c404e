// Holds the tiled attention kernels in AMD code objects to what their design promises.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "comparison/wavefronts.hpp"

namespace regraft::kernels::comparison {

// What llvm-objdump makes of the object, with labels for branch targets.
Result<std::string> disassemble(const std::filesystem::path& objdump, const CodeObject& object);

using Disassembler = std::function<Result<std::string>(const CodeObject&)>;

// Each of `targets` that has a matrix instruction must have forward, backward and dq kernels for
// it. All of those must use it in a loop that spills no register, have no scratch memory, and have
// at most 64 KiB of LDS. Returns a line for each such target.
Result<std::string> check_matrix_code(std::span<const CodeObject> objects,
                                      std::span<const std::string> targets,
                                      const Disassembler& disassembler);

}  // namespace regraft::kernels::comparison
