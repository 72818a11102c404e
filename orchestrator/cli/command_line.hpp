// Reading the command line.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/global_options.hpp"

namespace regraft::cli {

struct Invocation {
  CommandPtr command;  // With its arguments filled in; null where `text` is the whole answer.
  GlobalOptions options;
  std::string text;  // Help or the version.
};

// `words` leaves out the program's name. Bad usage is an input error.
[[nodiscard]] Invocation parse_command_line(const std::vector<std::string>& words);

}  // namespace regraft::cli
