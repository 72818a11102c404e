// A verification for people: the table of verdicts, what was left out, and the conclusion.
#pragma once

#include "cli/terminal.hpp"
#include "model/verification.hpp"

namespace regraft::cli {

void print_verification(Terminal& terminal, const Verification& verification);

[[nodiscard]] Colour colour_of(Verdict verdict);

}  // namespace regraft::cli
