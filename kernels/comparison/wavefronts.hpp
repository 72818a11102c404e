// Reads the wavefront size that each HIP kernel was compiled for, and holds it against its target.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/status.hpp"

namespace regraft::kernels::comparison {

struct KernelResources {
  std::string name;  // Mangled.
  std::uint32_t lds_bytes;
  std::uint32_t scratch_bytes;
};

struct CodeObject {
  std::string target;                // "gfx90a", without its features.
  std::vector<int> wavefront_sizes;  // One for each kernel.
  std::vector<KernelResources> kernels{};
  std::string elf{};
};

// The AMD code objects of every uncompressed offload bundle in an object, archive or program.
Result<std::vector<CodeObject>> read_code_objects(std::string_view file);

// 64 for GCN and CDNA, up to gfx9; 32 for RDNA, from gfx10, where HIP supports no other.
Result<int> wavefront_size_of(std::string_view target);

// Every one of `targets` must have kernels, and every kernel its target's wavefront size. Returns a
// line for each target.
Result<std::string> check_wavefronts(std::span<const CodeObject> objects,
                                     std::span<const std::string> targets);

}  // namespace regraft::kernels::comparison
