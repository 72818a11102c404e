// What followed the picks of a backport: its verification and its pull request.
#pragma once

#include <vector>

#include "cli/exit_status.hpp"
#include "cli/terminal.hpp"
#include "model/backport.hpp"

namespace regraft::cli {

void print_verifications(Terminal& terminal, const std::vector<BackportResult>& results,
                         bool will_drop);
void print_publications(Terminal& terminal, const std::vector<BackportResult>& results);
// `backports`, and the first `error` if there is one.
[[nodiscard]] Json delivery_json(const std::vector<BackportResult>& results, bool pushed);
[[nodiscard]] ExitStatus status_of_delivery(const std::vector<BackportResult>& results);

}  // namespace regraft::cli
