// Picks and backports for people: what happened, and what to do next.
#pragma once

#include <string>
#include <vector>

#include "cli/terminal.hpp"
#include "model/backport.hpp"
#include "report/command.hpp"

namespace regraft::cli {

void print_conflicts(Terminal& terminal, const std::vector<Conflict>& conflicts);
void print_pick_warnings(Terminal& terminal, const std::vector<std::string>& warnings);

// `again` are the arguments that ask for the same change, for the commands that it suggests.
// With no change it suggests no command.
void print_backport(Terminal& terminal, const Backport& backport,
                    const report::BackportArguments& again);

[[nodiscard]] std::string commit_line(const CommitSummary& commit);
[[nodiscard]] Colour colour_of(BackportStatus status);

}  // namespace regraft::cli
