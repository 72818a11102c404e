// What a command is: it declares its arguments, calls a flow, and prints.
#pragma once

#include <memory>
#include <string_view>

#include "cli/arguments.hpp"
#include "cli/exit_status.hpp"
#include "cli/terminal.hpp"
#include "service/workspace.hpp"

namespace regraft::cli {

using service::Workspace;

class Command {
 public:
  struct Help {
    std::string_view name;
    std::string_view summary;
    std::string_view example;  // Whole command lines, one a line.
  };

  virtual ~Command() = default;

  [[nodiscard]] virtual Help help() const = 0;
  virtual void declare(Arguments& arguments) = 0;
  // An Error that escapes is printed, as JSON too, and becomes the exit status.
  [[nodiscard]] virtual ExitStatus run(Workspace& workspace, Terminal& terminal) = 0;
};

using CommandPtr = std::unique_ptr<Command>;

}  // namespace regraft::cli
