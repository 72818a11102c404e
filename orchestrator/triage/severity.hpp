// How bad a failure is: the numbers that its signature masks.
#pragma once

#include <optional>
#include <string_view>

namespace regraft::triage {

// Each is the greatest that the message gives, if it gives any.
struct Severity {
  std::optional<double> mismatches{};  // Elements that differ.
  std::optional<double> difference{};  // Absolute; infinite for a NaN.
  std::optional<double> repeats{};     // Of one line, numbers apart: assertions or subtests.
};

// Reads comparisons as torch, numpy, pytest, unittest, GoogleTest and XLA word them.
[[nodiscard]] Severity severity_of(std::string_view message);
[[nodiscard]] Severity worst_of(const Severity& a, const Severity& b);
// By more than another seed or order of summation explains, in a measure that both have.
[[nodiscard]] bool is_much_worse(const Severity& failure, const Severity& known);

}  // namespace regraft::triage
