// A verification for people: the table of verdicts, what was left out, and the conclusion.
#pragma once

#include "cli/terminal.hpp"
#include "model/verification.hpp"

namespace regraft::cli {

enum class Detail { kBrief, kFull };

void print_verification(Terminal& terminal, const Verification& verification,
                        Detail detail = Detail::kBrief);

// That, or its JSON, as the terminal wants.
void report_verification(Terminal& terminal, const Verification& verification,
                         Detail detail = Detail::kBrief);
void print_omissions(Terminal& terminal, const std::vector<Omission>& omissions);

[[nodiscard]] Colour colour_of(Verdict verdict);
[[nodiscard]] Colour colour_of(Conclusion conclusion);
// The name, marked as emulated unless it says so itself.
[[nodiscard]] std::string platform_label(const std::string& platform, bool emulated);

}  // namespace regraft::cli
