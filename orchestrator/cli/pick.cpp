#include "flow/pick/pick.hpp"

#include <poll.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/print_backport.hpp"
#include "report/backport_json.hpp"

namespace regraft::cli {
namespace {

constexpr std::size_t kMaxPickLineBytes = 4096;

// Standard input, a line as soon as it arrives. An overlong line is cut, past the limit.
class InputLines {
 public:
  explicit InputLines(const Cancel& cancel) : cancel_(cancel), input_(::dup(STDIN_FILENO)) {}

  std::optional<std::string> next() {
    std::size_t end = buffer_.find('\n');
    while (end == std::string::npos && read_more()) end = buffer_.find('\n');
    if (buffer_.empty()) return std::nullopt;
    std::string line = buffer_.substr(0, end);
    buffer_.erase(0, end == std::string::npos ? end : end + 1);
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    return line;
  }

 private:
  bool read_more() {
    buffer_.resize(std::min(buffer_.size(), kMaxPickLineBytes + 1));
    pollfd waiting{input_.get(), POLLIN, 0};
    while (input_.is_open() && ::poll(&waiting, 1, 200) <= 0) cancel_.check();
    if (input_.is_open() && !input_.read_some(buffer_)) input_.close();
    return input_.is_open();
  }

  const Cancel& cancel_;
  Descriptor input_;
  std::string buffer_;
};

class PickCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"pick", "Apply commits onto another in memory, moving no branch",
            "regraft pick 1a2b3c4 --onto release/1.0\n"
            "regraft pick --stdin --json < picks.txt"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({"REV", "", "Commits or ranges, picked in ancestry order"}, revisions_);
    arguments.add({"--onto", "REV", "The commit to pick onto"}, onto_);
    arguments.flag("--stdin", from_input_, "Answer each input line `REV ONTO` with one line");
    arguments.flag("--signoff", sign_off_, "Add your Signed-off-by line");
    arguments.flag("--adapt", adapt_, "Propose a resolution where git conflicts");
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    if (from_input_ ? !revisions_.empty() || !onto_.empty() : revisions_.empty() || onto_.empty()) {
      throw input_error("pick takes either REV... --onto REV, or --stdin");
    }
    flow::PickSession session(workspace.repository(), sign_off_,
                              adapt_ ? std::optional(workspace.clone()) : std::nullopt);
    if (from_input_) {
      answer_input(session, workspace.cancel(), terminal);
      return ExitStatus::kFine;
    }
    const Pick pick = session.pick(revisions_, onto_);
    print_outcome(terminal, pick);
    if (!terminal.wants_json()) {
      print_adaptations(terminal, pick.adaptations);
      print_conflicts(terminal, pick.conflicts);
      print_pick_warnings(terminal, pick.warnings);
    }
    return pick.status == BackportStatus::kConflict ? ExitStatus::kConflict : ExitStatus::kFine;
  }

 private:
  static void print_outcome(Terminal& terminal, const Pick& pick) {
    if (terminal.wants_json()) return terminal.print_json(report::pick_json(pick));
    Row line = {status_cell(pick.status, pick.is_adapted())};
    if (!pick.commit.empty()) line.emplace_back(" " + pick.commit);
    if (pick.conflicting) line.emplace_back(" in " + commit_line(*pick.conflicting));
    terminal.line_of(line);
  }

  static void answer_line(flow::PickSession& session, Terminal& terminal, std::string_view line) {
    std::optional<Pick> pick;
    std::string problem;
    try {
      if (line.size() > kMaxPickLineBytes) {
        throw input_error("the line is longer than {} bytes", kMaxPickLineBytes);
      }
      const auto words = split_words(line);
      if (words.size() != 2) throw input_error("expected `REV ONTO`, not \"{}\"", trim(line));
      pick = session.pick({std::string(words[0])}, std::string(words[1]));
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kCancelled) throw;
      problem = error.what();
    }
    if (pick) {
      print_outcome(terminal, *pick);
    } else if (terminal.wants_json()) {
      terminal.print_json({{"status", "error"}, {"error", problem}});
    } else {
      terminal.line("error " + replace_all(problem, "\n", " "));
    }
  }

  // Blank lines at the end get no answer. Others do, so that answers stay beside their lines.
  static void answer_input(flow::PickSession& session, const Cancel& cancel, Terminal& terminal) {
    InputLines input(cancel);
    std::size_t blanks = 0;
    while (const std::optional<std::string> line = input.next()) {
      if (trim(*line).empty()) {
        ++blanks;
        continue;
      }
      for (; blanks > 0; --blanks) answer_line(session, terminal, "");
      answer_line(session, terminal, *line);
    }
  }

  std::vector<std::string> revisions_;
  std::string onto_;
  bool from_input_ = false;
  bool sign_off_ = false;
  bool adapt_ = false;
};

}  // namespace

CommandPtr make_pick() { return std::make_unique<PickCommand>(); }

}  // namespace regraft::cli
