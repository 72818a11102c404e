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

// For a target with several readers, so that one's refusal does not keep the input from the next.
template <class Read>
void unless_refused(Read read) {
  try {
    read();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
}

// For reading what we wrote ourselves, where a refusal is a finding.
template <class Holds>
void require_unrefused(Holds holds, const char* property) {
  bool held = false;
  unless_refused([&] { held = holds(); });
  require(held, property);
}

}  // namespace regraft

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is a program of one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  regraft::unless_refused([&] { regraft::fuzz({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
