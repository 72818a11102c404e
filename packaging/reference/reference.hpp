// The CLI described for other readers, all from the commands' own declarations.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace regraft::reference {

using Entries = std::vector<cli::Arguments::Declared>;

struct Described {
  cli::Command::Help help;
  std::string usage;
  Entries arguments;
};

struct Program {
  Entries options;  // For every command.
  std::vector<Described> commands;
};

[[nodiscard]] std::string markdown_page(const Program& program);
[[nodiscard]] std::string man_page(const Program& program);
[[nodiscard]] std::string bash_completion(const Program& program);
[[nodiscard]] std::string fish_completion(const Program& program);
[[nodiscard]] std::string zsh_completion(const Program& program);

}  // namespace regraft::reference
