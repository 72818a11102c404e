#include <nlohmann/json.hpp>
#include <set>

#include "base/encoding.hpp"
#include "cli/change_options.hpp"
#include "cli/commands.hpp"
#include "cli/print_backport.hpp"
#include "flow/status/status.hpp"
#include "report/backport_json.hpp"

namespace regraft::cli {
namespace {

constexpr std::size_t kStatusTitleBytes = 60;

Cell title_cell(const std::string& title) {
  if (title.size() <= kStatusTitleBytes) return {title};
  return {fmt::format("{}...", truncate_utf8(title, kStatusTitleBytes - 3))};
}

Cell backport_cell(const store::StoredBackport& stored) {
  const BackportStatus status = stored.backport.status;
  if (status == BackportStatus::kWontFix) return {"won't fix", colour_of(status)};
  if (status != BackportStatus::kPicked) return {name_of(status), colour_of(status)};
  if (!stored.conclusion) return {"picked, not verified", Colour::kYellow};
  const Conclusion conclusion = *stored.conclusion;
  return {fmt::format("picked, {} (run {})", name_of(conclusion), *stored.run),
          conclusion == Conclusion::kPassed       ? Colour::kGreen
          : conclusion == Conclusion::kRegression ? Colour::kRed
                                                  : Colour::kYellow};
}

void print_status_table(Terminal& terminal, const std::vector<store::StoredBackport>& backports) {
  std::set<std::string> branches;
  for (const store::StoredBackport& stored : backports) branches.insert(stored.backport.onto);
  std::vector<std::string> heading = {"change", "title"};
  const std::size_t first_branch = heading.size();
  heading.insert(heading.end(), branches.begin(), branches.end());

  std::vector<Row> rows;
  for (const store::StoredBackport& stored : backports) {
    const Change& change = stored.backport.change;
    if (rows.empty() || rows.back().front().text != change.key) {
      rows.push_back({change.key, title_cell(change.title)});
      rows.back().resize(heading.size(), Cell("-", Colour::kDim));
    }
    const auto column = std::distance(branches.begin(), branches.find(stored.backport.onto));
    rows.back()[first_branch + column] = backport_cell(stored);
  }
  terminal.table(heading, rows);
}

class StatusCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"status", "Show each requested change on each branch",
            "regraft status\nregraft status --onto release/1.0"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({"--onto", "BRANCH", "Only these branches"}, request_.targets);
    declare_trunk(arguments, request_.trunk);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    const std::vector<store::StoredBackport> backports =
        flow::backport_status(workspace.clone(), workspace.lazy_database(), request_);
    if (terminal.wants_json()) {
      terminal.print_json(report::backport_status_json(backports));
    } else if (backports.empty()) {
      terminal.line("No backport has been asked for. Try `regraft backport COMMIT --onto BRANCH`.");
    } else {
      print_status_table(terminal, backports);
    }
    return ExitStatus::kFine;
  }

 private:
  flow::StatusRequest request_;
};

}  // namespace

CommandPtr make_status() { return std::make_unique<StatusCommand>(); }

}  // namespace regraft::cli
