#include "cli/print_backport.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::cli {
namespace {

constexpr std::size_t kHunksPrinted = 3;
constexpr std::size_t kHunkLinesPrinted = 8;

void print_hunk_side(Terminal& terminal, std::string_view label, std::string_view text,
                     Colour colour) {
  const auto lines = split_lines(text);
  const auto print = [&](std::string_view line, Colour shade) {
    terminal.line_of({Cell(fmt::format("      {} | ", label), Colour::kDim), Cell(line, shade)});
  };
  if (lines.empty()) print("(nothing)", Colour::kDim);
  for (std::size_t index = 0; index < std::min(lines.size(), kHunkLinesPrinted); ++index) {
    print(lines[index], colour);
  }
  if (lines.size() > kHunkLinesPrinted) print("...", Colour::kDim);
}

void print_commit_list(Terminal& terminal, const std::string& heading,
                       const std::vector<CommitSummary>& commits) {
  if (commits.empty()) return;
  terminal.line("  " + heading);
  for (const CommitSummary& commit : commits) terminal.line("    " + commit_line(commit));
}

std::string describe_match(const Match& match) {
  if (match.matched_by == MatchKind::kAncestry) return "inherited";
  if (match.matched_by == MatchKind::kMark) return "marked as present";
  if (match.matched_by == MatchKind::kResolution) return "resolved to no change";
  if (match.copy.empty()) return "picking it changes nothing";
  return fmt::format("present as {}, by {}", short_id(match.copy),
                     replace_all(name_of(match.matched_by), "_", " "));
}

void print_sources(Terminal& terminal, const Backport& backport) {
  for (const CommitSummary& source : backport.sources) {
    Row line = {"  " + commit_line(source)};
    const auto match = std::ranges::find(backport.present, source.id, &Match::source);
    if (match != backport.present.end())
      line.emplace_back("  (" + describe_match(*match) + ")", Colour::kDim);
    if (backport.conflicting && backport.conflicting->id == source.id) {
      line.emplace_back("  (does not apply)", Colour::kRed);
    }
    terminal.line_of(line);
  }
}

void print_prerequisites(Terminal& terminal, const Backport& backport) {
  const Prerequisites& needed = backport.prerequisites;
  const std::string size = fmt::format("{} of {}", count_of(needed.commits.size(), "prerequisite"),
                                       count_of(needed.lines, "line"));
  if (backport.status != BackportStatus::kConflict) {
    print_commit_list(terminal, "Among them, " + size + ":", needed.commits);
    return;
  }
  print_commit_list(terminal, "It applies after " + size + ":", needed.commits);
  if (needed.out_of_time) {
    terminal.line("  The search for prerequisites ran out of time; --search-time gives it more.");
  } else if (needed.commits.empty()) {
    terminal.line("  No set of earlier commits was found that makes it apply.");
  }
}

void print_next_steps(Terminal& terminal, const Backport& backport,
                      const report::BackportArguments& again) {
  const auto suggest = [&](std::string_view purpose, const std::string& flag) {
    terminal.line_of({fmt::format("  {}: ", purpose),
                      Cell(report::backport_command(again, backport.onto, {flag}), Colour::kBold)});
  };
  if (backport.status == BackportStatus::kReverted) suggest("To pick it all the same", "--force");
  if (backport.status == BackportStatus::kPicked && !backport.follow_ups.empty()) {
    suggest("To take them", "--with-follow-ups");
  }
  if (backport.status != BackportStatus::kConflict) return;
  if (!backport.prerequisites.commits.empty())
    suggest("To take the prerequisites", "--with-prerequisites");
  if (!backport.resolved_for.empty()) {
    suggest("To resolve it as was done for " + backport.resolved_for, "--with-resolutions");
  }
  suggest("To resolve it by hand", "--resolve");
}

}  // namespace

void print_conflicts(Terminal& terminal, const std::vector<Conflict>& conflicts) {
  for (const Conflict& conflict : conflicts) {
    terminal.line_of(
        {Cell("  " + conflict.path, Colour::kBold), fmt::format(": {} conflict", conflict.kind)});
    if (!conflict.detail.empty()) terminal.line("    " + conflict.detail);
    for (std::size_t index = 0; index < std::min(conflict.hunks.size(), kHunksPrinted); ++index) {
      const ConflictHunk& hunk = conflict.hunks[index];
      terminal.line(fmt::format("    at line {}", hunk.line));
      print_hunk_side(terminal, "branch", hunk.branch_text, Colour::kRed);
      print_hunk_side(terminal, "change", hunk.change_text, Colour::kGreen);
    }
    if (conflict.hunks.size() > kHunksPrinted) {
      terminal.line(fmt::format("    and in {}",
                                count_of(conflict.hunks.size() - kHunksPrinted, "more place")));
    }
  }
}

void print_pick_warnings(Terminal& terminal, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) terminal.line("  Note: " + warning, Colour::kYellow);
}

void print_backport(Terminal& terminal, const Backport& backport,
                    const report::BackportArguments& again) {
  Row heading = {Cell(backport.onto + ": ", Colour::kBold),
                 Cell(name_of(backport.status), colour_of(backport.status))};
  if (!backport.branch.empty()) {
    heading.emplace_back(fmt::format(" onto {} ({})", backport.branch, short_id(backport.commit)));
  }
  terminal.line_of(heading);
  print_sources(terminal, backport);
  print_conflicts(terminal, backport.conflicts);
  print_prerequisites(terminal, backport);
  print_commit_list(terminal, "Trunk took it back in:", backport.reverted_by);
  print_pick_warnings(terminal, backport.warnings);
  print_commit_list(terminal, "Trunk has later fixes of it:", backport.follow_ups);
  if (!again.changes.empty()) print_next_steps(terminal, backport, again);
}

std::string commit_line(const CommitSummary& commit) {
  return fmt::format("{} {}", short_id(commit.id), commit.subject);
}

Colour colour_of(BackportStatus status) {
  if (status == BackportStatus::kConflict || status == BackportStatus::kReverted)
    return Colour::kRed;
  return status == BackportStatus::kWontFix || status == BackportStatus::kClosed ? Colour::kDim
                                                                                 : Colour::kGreen;
}

}  // namespace regraft::cli
