// What a test framework said about one execution of one test.
#pragma once

#include <string>

#include "base/time.hpp"
#include "model/outcome.hpp"

namespace regraft {

struct TestResult {
  std::string id;  // `classname.name`, or `name` where the report has no class name.
  Outcome outcome = Outcome::kPassed;
  Duration duration{};
  std::string message{};  // Why it failed or skipped; empty for a pass.
};

}  // namespace regraft
