#include "cli/print_backport.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::cli {
namespace {

constexpr std::size_t kDifferenceLinesPrinted = 60;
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
  return fmt::format("present as {}, by {}", short_id(match.copy), describe(match.matched_by));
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
  if (!needed.failure.empty() || !backport.conflicting) return;
  if (!backport.waits_for.empty()) {
    std::vector<std::string> awaited;
    for (const OpenBackport& other : backport.waits_for) awaited.push_back(describe(other));
    terminal.line(
        fmt::format("  It waits for {}: ask again once {} landed.", join(awaited, " and "),
                    awaited.size() == 1 ? "that has" : "they have"),
        Colour::kYellow);
  } else if (needed.out_of_time) {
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
  if (!backport.not_needed.empty()) {
    terminal.line_of({"  If it is not needed: ",
                      Cell(report::dismiss_command(again, backport.onto), Colour::kBold)});
  }
  if (backport.status == BackportStatus::kReverted) suggest("To pick it all the same", "--force");
  if (backport.status == BackportStatus::kPicked && !backport.follow_ups.empty()) {
    suggest("To take them", "--with-follow-ups");
  }
  if (backport.status != BackportStatus::kConflict) return;
  if (!backport.prerequisites.commits.empty())
    suggest(backport.waits_for.empty() ? "To take the prerequisites" : "To stack it on them now",
            "--with-prerequisites");
  if (!backport.resolved_for.empty()) {
    suggest("To resolve it as was done for " + backport.resolved_for, "--with-resolutions");
  }
  if (std::ranges::count(again.flags, "--adapt") == 0) {
    suggest("To have a resolution proposed", "--adapt");
  }
  suggest("To resolve it by hand", "--resolve");
}

void print_items(Terminal& terminal, const Backport& batch) {
  for (const BackportItem& item : batch.items) {
    terminal.line_of({Cell(fmt::format("  {:9}", name_of(item.status)), status_cell(item).colour),
                      commit_line(item.commit)});
    if (!item.note().empty()) terminal.line(std::string(22, ' ') + item.note(), Colour::kDim);
  }
}

void print_batch_steps(Terminal& terminal, const Backport& batch,
                       const report::BackportArguments& again) {
  const auto suggest = [&](std::string_view purpose, const std::vector<std::string>& words) {
    terminal.line_of({fmt::format("  {}: ", purpose),
                      Cell(report::backport_command(again, batch.onto, words), Colour::kBold)});
  };
  if (!batch.follow_ups.empty()) suggest("To take them", {"--with-follow-ups"});
  const auto stuck = std::ranges::find(batch.items, ItemStatus::kConflict, &BackportItem::status);
  if (stuck == batch.items.end()) return;
  if (batch.prerequisites.out_of_time) {
    terminal.line("  A search for prerequisites ran out of time; --search-time gives it more.");
  }
  suggest("To take the prerequisites that were found", {"--with-prerequisites"});
  suggest("To resolve the conflicts by hand", {"--resolve"});
  suggest("To go without one", {"--drop", std::string(short_id(stuck->commit.id))});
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

void print_adaptations(Terminal& terminal, const std::vector<Adaptation>& adaptations) {
  const std::string text = describe(adaptations, kDifferenceLinesPrinted);
  for (const std::string_view line : split_lines(text)) terminal.line(fmt::format("  {}", line));
}

Cell status_cell(BackportStatus status, bool is_adapted) {
  const std::string_view name = status_name(status, is_adapted);
  return Cell(name, name == name_of(status) ? colour_of(status) : Colour::kYellow);
}

void print_pick_warnings(Terminal& terminal, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) terminal.line("  Note: " + warning, Colour::kYellow);
}

void print_backport(Terminal& terminal, const Backport& backport,
                    const report::BackportArguments& again) {
  Row heading = {Cell(backport.onto + ": ", Colour::kBold),
                 status_cell(backport.status, backport.is_adapted())};
  if (!backport.branch.empty()) {
    heading.emplace_back(fmt::format(" onto {} ({})", backport.branch, short_id(backport.commit)));
  }
  if (backport.is_batch() && !backport.items.empty()) {
    heading.emplace_back(": " + describe(backport.items));
    terminal.line_of(heading);
    print_items(terminal, backport);
    print_adaptations(terminal, backport.adaptations);
    print_conflicts(terminal, backport.conflicts);
    print_pick_warnings(terminal, backport.warnings);
    print_commit_list(terminal, "Trunk has later fixes of these:", backport.follow_ups);
    if (!again.changes.empty()) print_batch_steps(terminal, backport, again);
    return;
  }
  if (!backport.not_needed.empty())
    heading.emplace_back(", and probably not needed", Colour::kYellow);
  terminal.line_of(heading);
  print_sources(terminal, backport);
  print_adaptations(terminal, backport.adaptations);
  if (!backport.not_needed.empty()) terminal.line("  " + backport.not_needed, Colour::kYellow);
  print_conflicts(terminal, backport.conflicts);
  print_prerequisites(terminal, backport);
  print_commit_list(terminal, "Trunk took it back in:", backport.reverted_by);
  print_pick_warnings(terminal, backport.warnings);
  print_commit_list(terminal, "Trunk has later fixes of it:", backport.follow_ups);
  if (!again.changes.empty()) print_next_steps(terminal, backport, again);
}

void print_culprits(Terminal& terminal, const BackportResult& result, bool will_drop) {
  const Culprits& found = result.culprits;
  const Backport& batch = result.backport;
  if (!found.commits.empty()) {
    terminal.line(fmt::format("\nCulprits, found in {}:", count_of(found.trials, "more build")),
                  Colour::kBold);
  }
  for (const CommitId& id : found.commits) {
    const auto item =
        std::ranges::find(batch.items, id, [](const auto& each) { return each.commit.id; });
    if (item == batch.items.end()) {
      terminal.line(fmt::format("  {}, which was added to the branch by hand", short_id(id)));
      continue;
    }
    terminal.line("  " + commit_line(item->commit));
    terminal.line("    " + item->blame.what, Colour::kRed);
  }
  if (!found.problem.empty()) {
    terminal.line("\nThe search for culprits is incomplete: " + found.problem + ".",
                  Colour::kYellow);
  }
  for (const CommitId& id : found.suspects)
    terminal.line(fmt::format("  suspect: {}", short_id(id)));
  if (found.commits.empty()) return;
  if (will_drop) return terminal.line();
  if (std::ranges::none_of(batch.items, [](const auto& item) { return item.blame.is_culprit; })) {
    return terminal.line("Mend that on the branch or take it off, and ask again.");
  }
  const report::BackportArguments again{report::names_of_change(batch.change, {})};
  terminal.line_of(
      {"To verify the rest: ",
       Cell(report::backport_command(again, batch.onto, {"--drop-culprits"}), Colour::kBold)});
}

void print_resolving(Terminal& terminal, const Backport& backport, const Path& work_tree,
                     const std::string& flags) {
  terminal.line("\nThe conflict is checked out in a work tree of its own:");
  terminal.line("  " + shell_quote(work_tree.string()), Colour::kBold);
  bool has_files = false;
  for (const Conflict& conflict : backport.conflicts) {
    has_files |= !conflict.submodule;
    if (!conflict.submodule) continue;
    terminal.line(fmt::format("Choose the commit of the submodule {} there:", conflict.path));
    for (const auto& [whose, id] : {std::pair{"the change's", conflict.submodule->change},
                                    {"the branch's", conflict.submodule->branch}}) {
      terminal.line(fmt::format(
          "  {}  # {}",
          id.empty() ? shell_join({"git", "update-index", "--force-remove", "--", conflict.path})
                     : shell_join({"git", "update-index", "--add", "--cacheinfo",
                                   fmt::format("160000,{},{}", id, conflict.path)}),
          whose));
    }
  }
  if (has_files) {
    terminal.line(
        "Edit the files there and `git add` them; `git rm` any that the branch is not to have.");
  }
  terminal.line(
      fmt::format("Then run `regraft backport --continue{}`, or `--skip`, or `--abort`.", flags));
}

ExitStatus status_of_backport(const BackportResult& result) {
  if (result.verify_error) return status_of(result.verify_error->kind());
  if (result.verification && result.verification->conclusion != Conclusion::kPassed) {
    return status_of(result.verification->conclusion);
  }
  const Backport& backport = result.backport;
  const auto is_stuck = [](const BackportItem& item) {
    return item.status == ItemStatus::kConflict || item.status == ItemStatus::kReverted;
  };
  return backport.status == BackportStatus::kConflict ||
                 backport.status == BackportStatus::kReverted ||
                 std::ranges::any_of(backport.items, is_stuck)
             ? ExitStatus::kConflict
             : ExitStatus::kFine;
}

Cell status_cell(const BackportItem& item) {
  if (item.blame.is_culprit) return {"culprit", Colour::kRed};
  if (!item.blame.what.empty()) return {"suspect", Colour::kYellow};
  const std::string_view name =
      item.status == ItemStatus::kWontFix ? "won't fix" : name_of(item.status);
  if (item.status == ItemStatus::kPicked || item.status == ItemStatus::kPresent ||
      item.status == ItemStatus::kLanded) {
    return {name, Colour::kGreen};
  }
  if (item.status == ItemStatus::kConflict || item.status == ItemStatus::kReverted) {
    return {name, Colour::kRed};
  }
  const bool needs_a_look =
      item.status == ItemStatus::kAdapted || item.status == ItemStatus::kSkipped;
  return {name, needs_a_look ? Colour::kYellow : Colour::kDim};
}

std::string commit_line(const CommitSummary& commit) {
  return fmt::format("{} {}", short_id(commit.id), commit.subject);
}

Colour colour_of(BackportStatus status) {
  if (status == BackportStatus::kConflict || status == BackportStatus::kReverted ||
      status == BackportStatus::kUndone)
    return Colour::kRed;
  return status == BackportStatus::kWontFix || status == BackportStatus::kClosed ||
                 status == BackportStatus::kRetired
             ? Colour::kDim
             : Colour::kGreen;
}

}  // namespace regraft::cli
