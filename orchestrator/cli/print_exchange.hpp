// What was shared with a remote, for people.
#pragma once

#include "cli/terminal.hpp"
#include "model/decision.hpp"

namespace regraft::cli {

void print_exchange(Terminal& terminal, const Exchange& exchange);

}  // namespace regraft::cli
