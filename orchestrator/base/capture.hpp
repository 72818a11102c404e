// Running a program to its end and keeping what it prints.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/process.hpp"

namespace regraft {

struct CaptureOptions {
  std::string_view input{};
  std::optional<Duration> timeout{};
  Cancel cancel{};                                // Stops the program and throws.
  std::size_t max_bytes = std::size_t{1} << 30U;  // Of each stream kept; more is an error.
  // Receives standard output as it comes, which is then not kept.
  std::function<void(std::string_view)> on_output{};
};

struct Captured {
  Exit exit;
  bool timed_out = false;
  std::string output;
  std::string errors;

  [[nodiscard]] bool ok() const { return exit.ok() && !timed_out; }
};

// Returns when the program ends, even if something it started still holds its pipes.
// A program that fails is a value; one that cannot start is an Error.
[[nodiscard]] Captured capture(const ProcessSpec& spec, const CaptureOptions& options = {});

}  // namespace regraft
