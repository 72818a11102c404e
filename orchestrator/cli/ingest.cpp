#include "flow/ingest/ingest.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/print_verification.hpp"
#include "report/verification.hpp"

namespace regraft::cli {
namespace {

class Ingest : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"ingest", "Record JUnit XML or GoogleTest JSON reports from another CI",
            "regraft ingest build/reports --commit HEAD --platform cuda --branch release/2.12\n"
            "regraft ingest bazel-testlogs --commit HEAD --base origin/main --platform rocm"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({"FILE", "", "A report, or a folder to search for reports", true}, files_);
    arguments.add({"--commit", "ID", "The commit that was tested", true}, request_.commit);
    arguments.add({"--platform", "NAME", "What it was tested on", true}, request_.platform);
    arguments.add({"--suite", "NAME", "The tests' suite (default: imported, or Bazel's target)"},
                  request_.suite);
    arguments.add({"--repo", "NAME", "The repository's name in the database"}, request_.repo);
    arguments.add({"--branch", "BRANCH", "The branch that holds the commit"}, request_.branch);
    arguments.add({"--base", "ID", "Judge failures against this commit's stored history"},
                  request_.base);
    arguments.add({"--url", "URL", "The job that made the reports"}, request_.url);
    arguments.add({"--key", "KEY", "Store an upload that is repeated with this key only once"},
                  request_.key);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    git::Repository* repository = workspace.find_repository();
    if (request_.repo.empty()) request_.repo = workspace.repo_name();
    if (const auto project = git::find_project(repository, workspace.options().config))
      request_.wording = project->wording;
    const Ingestion ingestion =
        flow::ingest(repository, workspace.lazy_database(), terminal, workspace.cancel(), request_,
                     std::vector<Path>(files_.begin(), files_.end()));
    for (const std::string& warning : ingestion.warnings) terminal.warn(warning);
    if (terminal.wants_json()) {
      terminal.print_json(report::ingestion_json(ingestion));
    } else {
      print(ingestion, terminal);
    }
    return ExitStatus::kFine;
  }

 private:
  void print(const Ingestion& ingestion, Terminal& terminal) const {
    const ImportedRun& run = ingestion.stored;
    if (ingestion.judged) print_verification(terminal, *ingestion.judged);
    terminal.line(fmt::format("{} run {}: {} passed, {} failed, {} flaky, {} skipped",
                              run.repeated ? "Already recorded as" : "Recorded", run.run,
                              run.passed, run.failed, run.flaky, run.skipped));
    if (run.failed > 0) {
      terminal.line(
          fmt::format("Rerun the failures here: regraft verify {}{} --failed-in {}",
                      shell_quote(request_.commit),
                      request_.base.empty() ? "" : " --base " + shell_quote(request_.base),
                      run.run),
          Colour::kDim);
    }
  }

  std::vector<std::string> files_;
  flow::IngestRequest request_{};
};

}  // namespace

CommandPtr make_ingest() { return std::make_unique<Ingest>(); }

}  // namespace regraft::cli
