// The `regraft backport` commands that the CLI, the bot and the dashboard suggest.
#pragma once

#include <string>
#include <vector>
#include "model/backport.hpp"

namespace regraft::report {

// What a command must repeat to mean the same backport.
struct BackportArguments {
  std::vector<std::string> changes;  // As they were named: other names make another change.
  std::string trunk{};
  std::vector<std::string> flags{};
};

// Names for a recorded change that give its key again, and so its branch and its record. Where the
// key does not spell them out, they are those of `sources`.
[[nodiscard]] std::vector<std::string> names_of_change(const Change& change,
                                                       const std::vector<CommitSummary>& sources);

// Quoted for a shell. `more` are flags to add.
[[nodiscard]] std::string backport_command(const BackportArguments& arguments,
                                           const std::string& onto,
                                           const std::vector<std::string>& more);

// Records that the branch is not to get the change.
[[nodiscard]] std::string dismiss_command(const BackportArguments& arguments,
                                          const std::string& onto);

}  // namespace regraft::report
