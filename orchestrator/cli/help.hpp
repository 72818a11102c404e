// The text of `--help`.
#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"

namespace regraft::cli {

inline constexpr std::string_view kProgramSummary =
    "Backports fixes to release branches, tests them on every GPU platform, and says whose fault a "
    "failure is.";
inline constexpr std::string_view kExitStatuses =
    "0 fine; 1 regression; 2 bad usage, configuration or input; 3 conflict or reverted change; "
    "4 undecided, or a failure outside your input.";

[[nodiscard]] std::string program_help();
[[nodiscard]] std::string command_help(Command& command);

}  // namespace regraft::cli
