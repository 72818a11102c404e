#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/change_options.hpp"
#include "cli/commands.hpp"
#include "cli/print_backport.hpp"
#include "flow/candidates/candidates.hpp"
#include "report/release.hpp"

namespace regraft::cli {
namespace {

constexpr std::size_t kReasonsPrinted = 3;
constexpr std::size_t kDoubtsPrinted = 2;

std::string first_clauses(std::vector<std::string> clauses, std::size_t count) {
  clauses.resize(std::min(clauses.size(), count));
  return join(clauses, "; ");
}

void print_candidates(Terminal& terminal, const CandidateList& list) {
  for (const Candidate& row : list.rows) {
    terminal.line_of(
        {Cell(commit_line(row.commit), Colour::kBold),
         row.applies ? Cell("  applies", Colour::kGreen) : Cell("  conflicts", Colour::kRed)});
    terminal.line("  + " + first_clauses(row.reasons, kReasonsPrinted));
    if (!row.doubts.empty())
      terminal.line("  - " + first_clauses(row.doubts, kDoubtsPrinted), Colour::kDim);
  }
  if (list.rows.empty() && list.more == 0) {
    terminal.line(fmt::format("No commit of {} is a candidate for {}.", list.trunk, list.onto));
    return;
  }
  terminal.line(fmt::format(
      "\n{} of {} for {}{}. `regraft backport --batch` takes them, and `regraft mark` dismisses "
      "one.",
      count_of(list.rows.size(), "candidate"), list.trunk, list.onto,
      list.more == 0 ? "" : fmt::format(", and up to {} more past --limit", list.more)));
}

class CandidatesCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"candidates", "Rank trunk's commits that a branch lacks, the likeliest backport first",
            "regraft candidates --onto release/1.0\n"
            "regraft candidates --onto release/1.0 --path kernels/ --since 14d --limit 100\n"
            "regraft candidates --onto release/1.0 --milestone 1.0.1"};
  }

  void declare(Arguments& arguments) override {
    flow::CandidateFilters& filters = request_.filters;
    arguments.add({"--onto", "BRANCH", "The release branch", true}, request_.onto);
    declare_trunk(arguments, request_.trunk);
    arguments.add({"--limit", "N", "List at most this many (default: 30)"}, limit_);
    arguments.add_repeatable(
        {"--path", "PATH", "Only commits that change this file, folder or pattern"}, filters.paths);
    arguments.add_repeatable({"--grep", "REGEX", "Only commits whose message matches, in any case"},
                             filters.patterns);
    arguments.add_repeatable({"--label", "LABEL", "Only those whose pull request has this label"},
                             filters.labels);
    arguments.add({"--milestone", "TITLE", "Only those whose pull request is in this milestone"},
                  filters.milestone);
    arguments.add(
        {"--since", "WHEN", "Only what landed from this day on (2026-01-31), or time ago (14d)"},
        filters.since);
    arguments.add({"--until", "WHEN", "Only what landed up to then"}, filters.until);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    if (limit_) request_.limit = static_cast<std::size_t>(*limit_);
    const CandidateList list =
        flow::find_candidates(workspace.clone(), workspace.lazy_database(), request_);
    terminal.wants_json() ? terminal.print_json(report::candidates_json(list))
                          : print_candidates(terminal, list);
    return ExitStatus::kFine;
  }

 private:
  flow::CandidatesRequest request_;
  std::optional<std::int64_t> limit_;
};

}  // namespace

CommandPtr make_candidates() { return std::make_unique<CandidatesCommand>(); }

}  // namespace regraft::cli
