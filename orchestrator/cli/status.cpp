#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/encoding.hpp"
#include "cli/change_options.hpp"
#include "cli/commands.hpp"
#include "cli/print_backport.hpp"
#include "cli/print_verification.hpp"
#include "flow/status/status.hpp"
#include "report/backport_json.hpp"
#include "report/conclusion.hpp"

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
  if (const std::size_t left_out = stored.backport.left_out();
      status == BackportStatus::kLanded && left_out > 0) {
    return {fmt::format("landed, {} left out", left_out), Colour::kYellow};
  }
  if (status != BackportStatus::kPicked) return {name_of(status), colour_of(status)};
  const std::string_view name = status_name(status, stored.backport.is_adapted());
  if (!stored.conclusion) return {fmt::format("{}, not verified", name), Colour::kYellow};
  const Conclusion conclusion = *stored.conclusion;
  return {fmt::format("{}, {} (run {})", name,
                      report::describe_conclusion(conclusion, stored.excused), *stored.run),
          colour_of(conclusion)};
}

void print_status_table(Terminal& terminal, const std::vector<store::StoredBackport>& backports) {
  std::set<std::string> branches;
  for (const store::StoredBackport& stored : backports) branches.insert(stored.backport.onto);
  std::vector<std::string> heading = {"change", "title"};
  const std::size_t first_branch = heading.size();
  heading.insert(heading.end(), branches.begin(), branches.end());

  std::vector<Row> rows;
  std::map<std::pair<std::string, std::string>, std::size_t> places;  // By change and commit.
  const auto row_of = [&](const std::string& change, const std::string& commit,
                          const std::string& title) -> Row& {
    const auto [place, is_new] = places.try_emplace({change, commit}, rows.size());
    if (is_new) {
      rows.push_back({commit.empty() ? change : "  " + commit, title_cell(title)});
      rows.back().resize(heading.size(), Cell("-", Colour::kDim));
    }
    return rows[place->second];
  };
  for (const store::StoredBackport& stored : backports) {
    const Backport& backport = stored.backport;
    const std::size_t column =
        first_branch + std::distance(branches.begin(), branches.find(backport.onto));
    row_of(backport.change.key, "", backport.change.title)[column] = backport_cell(stored);
    if (backport.status == BackportStatus::kRetired) continue;
    // A row for each change of a batch, and for what any other backport went without.
    for (const BackportItem& item : backport.items) {
      if (!backport.is_batch() && item.status != ItemStatus::kSkipped) continue;
      const bool has_landed = item.is_taken() && backport.status == BackportStatus::kLanded;
      row_of(backport.change.key, std::string(short_id(item.commit.id)),
             item.commit.subject)[column] =
          has_landed ? Cell("landed", Colour::kGreen) : status_cell(item);
    }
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
