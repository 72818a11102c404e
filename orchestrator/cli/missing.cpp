#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/change_options.hpp"
#include "cli/commands.hpp"
#include "cli/print_backport.hpp"
#include "flow/missing/missing.hpp"
#include "report/backport_json.hpp"

namespace regraft::cli {
namespace {

void print_missing_row(Terminal& terminal, const Missing& row) {
  terminal.line_of(
      {Cell(commit_line(row.commit), Colour::kBold),
       row.applies ? Cell("  applies", Colour::kGreen) : Cell("  conflicts", Colour::kRed)});
  if (row.reason != MissingReason::kRequested) {
    terminal.line(fmt::format("  {} {}",
                              row.reason == MissingReason::kRevert ? "reverts" : "follows up",
                              commit_line(row.of)));
  }
  terminal.line("  > " + row.evidence, Colour::kDim);
  if (!row.note.empty()) terminal.line("  Note: " + row.note, Colour::kYellow);
  terminal.line();
}

class MissingCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"missing", "List the follow-ups, reverts and requested backports that a branch lacks",
            "regraft missing --onto release/1.0\n"
            "regraft missing --from unstable --onto 7.2"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({"--onto", "BRANCH", "The release branch", true}, request_.onto);
    declare_trunk(arguments, request_.trunk);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    const MissingReport report =
        flow::find_missing(workspace.clone(), workspace.lazy_database(), request_);
    if (terminal.wants_json()) {
      terminal.print_json(report::missing_json(report));
    } else if (report.rows.empty()) {
      terminal.line(fmt::format(
          "No follow-up or revert on {}, and no requested backport, is missing from {}.",
          report.trunk, report.onto));
    } else {
      for (const Missing& row : report.rows) print_missing_row(terminal, row);
      terminal.line(fmt::format(
          "{} lacks {} of {}. `regraft backport` takes one, and `regraft mark` dismisses it.",
          report.onto, count_of(report.rows.size(), "commit"), report.trunk));
    }
    return ExitStatus::kFine;
  }

 private:
  flow::MissingRequest request_;
};

}  // namespace

CommandPtr make_missing() { return std::make_unique<MissingCommand>(); }

}  // namespace regraft::cli
