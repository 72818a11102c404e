#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/print_exchange.hpp"
#include "flow/share/share.hpp"
#include "report/release.hpp"

namespace regraft::cli {
namespace {

class ShareCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"share", "Exchange marks and resolutions with the remote",
            "regraft share\n"
            "regraft share --remote upstream --no-push"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({"--remote", "NAME", "The remote (default: origin)"}, remote_);
    arguments.flag("--no-push", no_push_, "Only receive");
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    const Exchange exchange =
        flow::share(workspace.clone(), workspace.lazy_database(), {remote_, !no_push_});
    terminal.wants_json() ? terminal.print_json(report::exchange_json(exchange))
                          : print_exchange(terminal, exchange);
    return ExitStatus::kFine;
  }

 private:
  std::string remote_;
  bool no_push_ = false;
};

}  // namespace

CommandPtr make_share() { return std::make_unique<ShareCommand>(); }

}  // namespace regraft::cli
