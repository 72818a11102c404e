#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/print_verification.hpp"
#include "cli/run_files.hpp"
#include "flow/history/known_tests.hpp"
#include "flow/verify/verify.hpp"
#include "store/logs.hpp"
#include "store/run_reader.hpp"

namespace regraft::cli {
namespace {

std::string side_of(const store::Batch& batch) {
  return std::string(name_of(batch.side)) + (batch.overlaid ? "+tests" : "");
}

void print_logs(Terminal& terminal, const std::vector<store::BatchRecord>& batches) {
  Json list = Json::array();
  std::vector<Row> rows;
  for (const store::BatchRecord& record : batches) {
    const store::Batch& batch = record.batch;
    const bool build = batch.kind == store::BatchKind::kBuild;
    list.push_back({{"log", batch.id},
                    {"platform", record.platform},
                    {"side", name_of(batch.side)},
                    {"commit", batch.commit},
                    {"suite", build ? Json() : Json(batch.suite)},
                    {"duration_ms", record.duration ? Json(record.duration->count()) : Json()},
                    {"ending", record.duration ? Json(record.ending) : Json()}});
    rows.push_back(
        {std::to_string(batch.id), record.platform, side_of(batch), short_id(batch.commit),
         build ? std::string(kBuildTest)
               : batch.suite + (batch.kind == store::BatchKind::kByIds     ? ", by id"
                                : batch.kind == store::BatchKind::kListing ? ", listed"
                                                                           : ""),
         record.duration ? format_duration(*record.duration) : "", first_line(record.ending)});
  }
  if (terminal.wants_json()) return terminal.print_json({{"logs", list}});
  terminal.table({"LOG", "PLATFORM", "SIDE", "COMMIT", "RAN", "TIME", "ENDING"}, rows);
}

class ShowCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"show", "Show a run: its verdicts, its logs, and how to reproduce each failure",
            "regraft show\nregraft show 41 --logs\nregraft show 41 --log 307"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({.name = "RUN", .help = "The run (default: the latest)"}, run_);
    arguments.flag("--logs", list_logs_, "List its builds and test processes, each with a log");
    arguments.add({"--log", "ID", "Print one of those logs"}, log_);
    arguments.add(
        {"--repo", "NAME", "Whose latest run, where the database holds several repositories"},
        repo_);
    files_.declare(arguments);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    store::Database& database = flow::existing_database(workspace.lazy_database());
    if (!run_)
      run_ = store::latest_run(database, flow::stored_repository(workspace.lazy_database(),
                                                                 workspace.repo_name(), repo_));
    if (!run_) throw input_error("there is no run yet: `regraft verify` records one");
    const Verification verification = flow::load_verification(workspace.lazy_database(), *run_);
    files_.write(workspace.database(), verification);
    if (log_) {
      print_log(database, terminal);
    } else if (list_logs_) {
      print_logs(terminal, store::batches_of(database, *run_));
    } else {
      report_verification(terminal, verification, Detail::kFull);
    }
    return ExitStatus::kFine;
  }

 private:
  void print_log(store::Database& database, Terminal& terminal) const {
    if (std::ranges::none_of(
            store::batches_of(database, *run_),
            [&](const store::BatchRecord& record) { return record.batch.id == log_; })) {
      throw input_error("run {0} has no log {1}: `regraft show {0} --logs` lists them", *run_,
                        *log_);
    }
    const std::string text = store::read_log(database, *log_).text;
    if (terminal.wants_json()) return terminal.print_json({{"log", *log_}, {"text", text}});
    if (text.empty()) return terminal.warn("the log is empty, or has been pruned");
    for (const std::string_view line : split_lines(text)) terminal.line(line);
  }

  std::optional<std::int64_t> run_;
  std::optional<std::int64_t> log_;
  std::string repo_;
  bool list_logs_ = false;
  RunFiles files_;
};

}  // namespace

CommandPtr make_show() { return std::make_unique<ShowCommand>(); }

}  // namespace regraft::cli
