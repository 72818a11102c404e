#include "base/exit.hpp"

#include <fmt/core.h>

#include <cstring>

namespace regraft {

std::string Exit::describe() const {
  if (signal == 0) return fmt::format("exit status {}", code);
  const char* wording = sigdescr_np(signal);
  return fmt::format("signal {} ({})", signal, wording != nullptr ? wording : "unknown");
}

}  // namespace regraft
