#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "cli/commands.hpp"
#include "cli/print_verification.hpp"
#include "flow/history/known_tests.hpp"
#include "report/json.hpp"
#include "report/verification.hpp"

namespace regraft::cli {
namespace {

Json history_json(const std::vector<store::HistoryEntry>& entries) {
  Json list = Json::array();
  for (const store::HistoryEntry& entry : entries) {
    list.push_back({{"run", entry.run},
                    {"started_at", format_time(entry.started_at)},
                    {"commit", entry.commit},
                    {"branch", report::text_or_null(entry.branch)},
                    {"platform", entry.platform},
                    {"emulated", entry.emulated},
                    {"suite", entry.suite},
                    {"verdict", name_of(entry.verdict)},
                    {"head", report::tally_json(entry.head)},
                    {"signature", report::text_or_null(entry.signature)}});
  }
  return {{"history", list}};
}

void print_history(Terminal& terminal, const std::vector<store::HistoryEntry>& entries) {
  if (entries.empty()) return terminal.line("No stored run has an attempt of it on its head.");
  std::vector<Row> rows;
  rows.reserve(entries.size());
  for (const store::HistoryEntry& entry : entries) {
    rows.push_back({std::to_string(entry.run),
                    format_time(entry.started_at),
                    short_id(entry.commit),
                    entry.branch,
                    platform_label(entry.platform, entry.emulated),
                    {name_of(entry.verdict), colour_of(entry.verdict)},
                    fmt::format("{}/{}", entry.head.failures, entry.head.runs),
                    {truncate_utf8(entry.signature, 60), Colour::kDim}});
  }
  terminal.table({"RUN", "STARTED", "COMMIT", "BRANCH", "PLATFORM", "VERDICT", "FAILED", "FAILURE"},
                 rows);
}

class HistoryCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"history", "List a test's results, the latest first",
            "regraft history Softmax.OddWidth --platform cuda"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({.name = "TEST", .help = "The test's id", .required = true}, test_);
    arguments.add({"--platform", "NAME", "Only on this platform"}, platform_);
    arguments.add({"--suite", "NAME", "Only in this suite"}, suite_);
    arguments.add({"--limit", "N", "How many results (default 30)"}, limit_);
    arguments.add({"--repo", "NAME", "Which repository, where the database holds several"}, repo_);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    const std::int64_t limit = limit_.value_or(30);
    std::vector<store::HistoryEntry> entries;
    for (const store::KnownTest& test : flow::known_tests(
             workspace.database(),
             flow::stored_repository(workspace.lazy_database(), workspace.repo_name(), repo_),
             test_, suite_)) {
      std::ranges::move(store::test_history(workspace.database(), test, platform_, limit),
                        std::back_inserter(entries));
    }
    std::ranges::stable_sort(entries, std::greater{}, &store::HistoryEntry::run);
    entries.resize(std::min(entries.size(), static_cast<std::size_t>(limit)));
    terminal.wants_json() ? terminal.print_json(history_json(entries))
                          : print_history(terminal, entries);
    return ExitStatus::kFine;
  }

 private:
  std::string test_;
  std::string platform_;
  std::string suite_;
  std::string repo_;
  std::optional<std::int64_t> limit_;
};

}  // namespace

CommandPtr make_history() { return std::make_unique<HistoryCommand>(); }

}  // namespace regraft::cli
