// What a test framework said about one execution of one test.
#pragma once

#include <cstdint>
#include <string>

#include "base/time.hpp"
#include "model/outcome.hpp"

namespace regraft {

struct TestResult {
  std::string id;  // `classname.name`, or `name` where the report has no class name.
  Outcome outcome = Outcome::kPassed;
  Duration duration{};
  std::string message{};   // Why it failed or skipped; empty for a pass.
  bool never_ran = false;  // It failed because an import error or a fixture kept it from running.
  std::uint32_t place =
      0;  // Among the results::Places of whoever read it. Neither sent nor stored.
};

}  // namespace regraft
