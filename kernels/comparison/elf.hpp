// The sections of a 64-bit little-endian ELF file, which is what both cubins and AMD code objects
// are.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "regraft/status.hpp"

namespace regraft::kernels::comparison {

// The contents of each section, by name. They point into the file.
using Sections = std::map<std::string, std::string_view>;

// Only the sections whose names start with `prefix`.
Result<Sections> read_sections(std::string_view file, std::string_view prefix);

// Nothing, if that reaches past the end of `bytes`.
[[nodiscard]] std::optional<std::string_view> slice(std::string_view bytes, std::uint64_t offset,
                                                    std::uint64_t size);

template <class T>
[[nodiscard]] std::optional<T> read_at(std::string_view bytes, std::uint64_t offset) {
  const std::optional<std::string_view> part = slice(bytes, offset, sizeof(T));
  if (!part) return std::nullopt;
  T value;
  std::memcpy(&value, part->data(), part->size());
  return value;
}

}  // namespace regraft::kernels::comparison
