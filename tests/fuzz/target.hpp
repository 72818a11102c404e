// What a fuzz target defines. It may refuse its input with an Error; anything else is a finding.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "base/error.hpp"

namespace regraft {

void fuzz(std::string_view input);

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

}  // namespace regraft

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is a program of one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    regraft::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const regraft::Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}
