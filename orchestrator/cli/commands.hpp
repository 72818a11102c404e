// Every command, each defined in the file of its name, in the order that `--help` lists them.
#pragma once

#include <vector>

#include "cli/command.hpp"

namespace regraft::cli {

// Backports

// Verdicts

// Reports from other CI systems

// Runners

// The service

// The database

using CommandFactory = CommandPtr (*)();

[[nodiscard]] inline std::vector<CommandFactory> all_commands() {
  return {
      // Backports

      // Verdicts

      // Reports from other CI systems

      // Runners

      // The service

      // The database
  };
}

}  // namespace regraft::cli
