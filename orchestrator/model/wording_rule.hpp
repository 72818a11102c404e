// What a line of output says about the failure that printed it.
#pragma once

#include <string>

namespace regraft {

enum class Meaning {
  kProduct,         // An ordinary failure of the code under test.
  kPoison,          // The same, and nothing that its process does afterwards can be trusted.
  kFinding,         // A sanitizer's report: a failure even when the process exits 0.
  kInfrastructure,  // The machine failed.
  kEnvironment,     // The machine is unfit, if base fails so too.
  kUnclear,         // A hang or exhaustion, which hides the result even when base shares it.
  // No wording gives the next two: a framework's own account does.
  kSetUp,      // An import error or a fixture kept the test from running.
  kWrongCode,  // The suite ran code from outside its checkout.
};

struct WordingRule {
  std::string pattern;  // RE2, searched for in each line.
  Meaning meaning = Meaning::kProduct;
};

}  // namespace regraft
