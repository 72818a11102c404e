#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/change_options.hpp"
#include "cli/commands.hpp"
#include "flow/notes/notes.hpp"
#include "report/release.hpp"

namespace regraft::cli {
namespace {

void print_notes(Terminal& terminal, const ReleaseNotes& notes) {
  std::vector<Row> rows;
  for (const ReleaseChange& change : notes.changes) {
    std::vector<std::string> sources;
    for (const CommitId& source : change.sources) sources.emplace_back(short_id(source));
    rows.push_back({Cell(short_id(change.commit.id)), join(sources, " "),
                    report::pull_request_label(change), change.author, change.commit.subject});
  }
  if (!rows.empty())
    terminal.table({"Commit", "Source", "Pull request", "Author", "Subject"}, rows);
  terminal.line(fmt::format(
      "{}{} in {}{}.", rows.empty() ? "" : "\n", count_of(rows.size(), "change"), notes.range,
      notes.reverted.empty()
          ? ""
          : fmt::format(", besides {} made and reverted", notes.reverted.size())));
}

class NotesCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"notes", "List a release's changes with their sources, pull requests and authors",
            "regraft notes v1.0.0..release/1.0\n"
            "regraft notes v1.0.0..v1.0.1 --markdown > notes.md"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({"RANGE", "", "A..B: the release before, and this one", true}, range_);
    declare_trunk(arguments, trunk_);
    arguments.flag("--markdown", markdown_, "Print a list in Markdown");
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    const ReleaseNotes notes = flow::release_notes(workspace.clone(), range_, trunk_);
    const std::string markdown = markdown_ ? report::notes_markdown(notes) : "";
    if (terminal.wants_json()) {
      Json json = report::notes_json(notes);
      if (markdown_) json["markdown"] = markdown;
      terminal.print_json(json);
    } else if (markdown_) {
      for (const std::string_view line : split_lines(markdown)) terminal.line(line);
    } else {
      print_notes(terminal, notes);
    }
    return ExitStatus::kFine;
  }

 private:
  std::string range_;
  std::string trunk_;
  bool markdown_ = false;
};

}  // namespace

CommandPtr make_notes() { return std::make_unique<NotesCommand>(); }

}  // namespace regraft::cli
