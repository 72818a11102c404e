#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "flow/history/known_tests.hpp"
#include "flow/waive/quarantine.hpp"
#include "report/json.hpp"
#include "store/excuses.hpp"

namespace regraft::cli {
namespace {

void print_quarantines(Terminal& terminal, const std::vector<store::Quarantine>& all) {
  Json list = Json::array();
  std::vector<Row> rows;
  for (const store::Quarantine& one : all) {
    list.push_back({{"id", one.test},
                    {"suite", one.suite},
                    {"platform", report::text_or_null(one.platform)},
                    {"author", one.author},
                    {"reason", one.reason},
                    {"created_at", format_time(one.created_at)},
                    {"expires_at", format_time(one.expires_at)}});
    rows.push_back({one.test, one.suite, one.platform.empty() ? "all" : one.platform,
                    format_time(one.expires_at), one.author, one.reason});
  }
  if (terminal.wants_json()) return terminal.print_json({{"quarantine", list}});
  if (rows.empty()) return terminal.line("No test is in quarantine.");
  terminal.table({"TEST", "SUITE", "PLATFORM", "UNTIL", "BY", "REASON"}, rows);
}

class QuarantineCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"quarantine", "Mark a test as unreliable for a while, or list those that are",
            "regraft quarantine Allreduce.Large --reason 'Times out under load' --for 14d\n"
            "regraft quarantine Allreduce.Large --lift\n"
            "regraft quarantine"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({.name = "TEST", .help = "The test's id (none: list the quarantine)"},
                  entry_.test);
    arguments.add({"--reason", "TEXT", "What is wrong with it"}, entry_.reason);
    arguments.add({"--for", "DURATION", "How long the quarantine lasts (default 14d)"}, length_);
    arguments.flag("--lift", lift_, "End its quarantine now");
    arguments.add({"--platform", "NAME", "Only on this platform"}, entry_.platform);
    arguments.add({"--suite", "NAME", "Only in this suite"}, entry_.suite);
    arguments.add({"--author", "NAME", "Who decides it (default: git's user)"}, entry_.author);
    arguments.add({"--repo", "NAME", "Which repository, where the database holds several"}, repo_);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    const std::string repository =
        flow::stored_repository(workspace.lazy_database(), workspace.repo_name(), repo_);
    if (!entry_.test.empty() && lift_) {
      flow::lift_quarantine(workspace.database(), repository, entry_);
    } else if (!entry_.test.empty()) {
      if (entry_.author.empty()) entry_.author = flow::current_author(workspace.find_repository());
      flow::quarantine(workspace.database(), repository, entry_,
                       length_.value_or(flow::kUsualQuarantine));
    } else if (lift_ || length_ || !entry_.reason.empty()) {
      throw input_error("name the test");
    }
    print_quarantines(terminal, store::quarantines(workspace.database(), repository));
    return ExitStatus::kFine;
  }

 private:
  store::Quarantine entry_;
  std::optional<Duration> length_;
  std::string repo_;
  bool lift_ = false;
};

}  // namespace

CommandPtr make_quarantine() { return std::make_unique<QuarantineCommand>(); }

}  // namespace regraft::cli
