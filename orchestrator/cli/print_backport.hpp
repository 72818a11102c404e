// Picks and backports for people: what happened, and what to do next.
#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "cli/exit_status.hpp"
#include "cli/terminal.hpp"
#include "model/backport.hpp"
#include "report/command.hpp"

namespace regraft::cli {

void print_conflicts(Terminal& terminal, const std::vector<Conflict>& conflicts);
void print_adaptations(Terminal& terminal, const std::vector<Adaptation>& adaptations);
void print_pick_warnings(Terminal& terminal, const std::vector<std::string>& warnings);

// `again` are the arguments that ask for the same change, for the commands that it suggests.
// With no change it suggests no command.
void print_backport(Terminal& terminal, const Backport& backport,
                    const report::BackportArguments& again);

// What a search for a batch's culprits found, if there was one.
void print_culprits(Terminal& terminal, const BackportResult& result, bool will_drop);

// How to resolve the conflict in the work tree. `flags` are for the command that goes on.
void print_resolving(Terminal& terminal, const Backport& backport, const Path& work_tree,
                     const std::string& flags);

// A batch that passes without some of its changes still counts as a conflict.
[[nodiscard]] ExitStatus status_of_backport(const BackportResult& result);

// An item's status, and its blame or reason.
[[nodiscard]] Cell status_cell(const BackportItem& item);
[[nodiscard]] std::string commit_line(const CommitSummary& commit);
[[nodiscard]] Cell status_cell(BackportStatus status, bool is_adapted);
[[nodiscard]] Colour colour_of(BackportStatus status);

}  // namespace regraft::cli
