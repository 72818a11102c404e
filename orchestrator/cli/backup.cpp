#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "flow/upkeep/upkeep.hpp"

namespace regraft::cli {
namespace {

class BackupCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"backup", "Copy the database to a new file, even while the service runs",
            "regraft --site /etc/regraft/site.toml backup /srv/backups/regraft-monday.db"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({.name = "FILE", .help = "Where the copy goes", .required = true}, file_);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    const std::uintmax_t bytes = flow::back_up(workspace.lazy_database(), file_);
    if (terminal.wants_json()) {
      terminal.print_json({{"file", file_}, {"bytes", bytes}});
    } else {
      terminal.line(fmt::format("Wrote {} ({} bytes).", file_, bytes));
    }
    return ExitStatus::kFine;
  }

 private:
  std::string file_;
};

}  // namespace

CommandPtr make_backup() { return std::make_unique<BackupCommand>(); }

}  // namespace regraft::cli
