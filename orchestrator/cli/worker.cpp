#include <unistd.h>

#include "cli/commands.hpp"
#include "worker/serve.hpp"

namespace regraft::cli {
namespace {

class WorkerCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"worker", "Build and test for another regraft, which starts this on each runner",
            "ssh gpu-host regraft worker    # what a runner with ssh = \"gpu-host\" runs"};
  }

  void declare(Arguments& /*arguments*/) override {}

  [[nodiscard]] ExitStatus run(Workspace& workspace, Terminal& /*terminal*/) override {
    if (isatty(STDIN_FILENO) != 0) {
      throw input_error(
          "a worker talks to another regraft through a pipe, not a terminal; "
          "`regraft runners` tries each runner");
    }
    return worker::serve(workspace.cancel()) ? ExitStatus::kFine : ExitStatus::kUndecided;
  }
};

}  // namespace

CommandPtr make_worker() { return std::make_unique<WorkerCommand>(); }

}  // namespace regraft::cli
