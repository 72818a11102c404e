#include "flow/ingest/ingest.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/other_ci.hpp"
#include "cli/print_verification.hpp"
#include "flow/ingest/fetched.hpp"
#include "flow/verify/verify.hpp"
#include "report/verification.hpp"

namespace regraft::cli {
namespace {

class Ingest : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"ingest", "Record JUnit XML or GoogleTest JSON reports from another CI",
            "regraft ingest build/reports --commit HEAD --platform cuda --branch release/2.12\n"
            "regraft ingest bazel-testlogs --commit HEAD --base origin/main --platform rocm\n"
            "regraft ingest reports.zip --commit HEAD --platform rocm --key build-7 --part 2/8\n"
            "regraft ingest https://ci.example.com/job/fork/job/PR-80/12/ --platform rocm"};
  }

  void declare(Arguments& arguments) override {
    arguments.add(
        {"FILE", "", "A report, archive or folder; or the URL of a Jenkins build or Actions run",
         true},
        files_);
    arguments.add({"--commit", "ID", "The commit that was tested (default for a URL: its own)"},
                  request_.commit);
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
    arguments.add({"--part", "N/TOTAL", "One part of the run with that key, as in 2/8"},
                  request_.part);
    arguments.add({"--job-status", "STATUS", "How the job ended: success, failure or cancelled"},
                  request_.job_status);
    arguments.add_repeatable({"--job", "GLOB", "Of a URL, only these jobs; may be repeated"},
                             selection_.jobs);
    arguments.add_repeatable(
        {"--artifact", "GLOB", "Of a URL, only these artifacts; may be repeated"},
        selection_.artifacts);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    const Ingestion ingestion =
        std::ranges::any_of(files_, is_url) ? fetch(workspace) : read_files(workspace, terminal);
    for (const std::string& warning : ingestion.warnings) terminal.warn(warning);
    if (terminal.wants_json()) {
      terminal.print_json(report::ingestion_json(ingestion));
    } else {
      print(workspace, ingestion, terminal);
    }
    return ExitStatus::kFine;
  }

 private:
  Ingestion fetch(Workspace& workspace) {
    if (files_.size() > 1) throw input_error("give one URL, and no file with it");
    complete_request(workspace, request_);
    return flow::ingest(workspace.find_repository(), workspace.lazy_database(), workspace.cancel(),
                        request_, *open_build_at(workspace, files_.front()), selection_);
  }

  Ingestion read_files(Workspace& workspace, Terminal& terminal) {
    if (request_.commit.empty()) throw input_error("--commit is required, except with a URL");
    if (!selection_.jobs.empty() || !selection_.artifacts.empty()) {
      throw input_error("--job and --artifact go with a URL");
    }
    complete_request(workspace, request_);
    return flow::ingest(workspace.find_repository(), workspace.lazy_database(), terminal,
                        workspace.cancel(), request_,
                        std::vector<Path>(files_.begin(), files_.end()));
  }

  void print(Workspace& workspace, const Ingestion& ingestion, Terminal& terminal) const {
    const ImportedRun& run = ingestion.stored;
    if (ingestion.judged) print_verification(terminal, *ingestion.judged);
    terminal.line(fmt::format("{} run {}: {} passed, {} failed, {} flaky, {} skipped",
                              run.repeated ? "Already recorded as" : "Recorded", run.run,
                              run.passed, run.failed, run.flaky, run.skipped));
    if (run.parts_missing > 0) {
      terminal.line(fmt::format("It is undecided until {} arrived.",
                                count_of(static_cast<std::size_t>(run.parts_missing), "more part") +
                                    (run.parts_missing == 1 ? " has" : " have")));
    }
    if (run.failed > 0) {
      const std::string commit =
          request_.commit.empty()
              ? flow::load_verification(workspace.lazy_database(), run.run).header.head.hex()
              : request_.commit;
      terminal.line(
          fmt::format(
              "Rerun the failures here: regraft verify {}{} --failed-in {}", shell_quote(commit),
              request_.base.empty() ? "" : " --base " + shell_quote(request_.base), run.run),
          Colour::kDim);
      if (request_.base.empty()) {
        terminal.line("For a branch of several commits, add --base and the commit where it began.",
                      Colour::kDim);
      }
    }
  }

  std::vector<std::string> files_;
  flow::IngestRequest request_{};
  ci::Selection selection_;
};

}  // namespace

CommandPtr make_ingest() { return std::make_unique<Ingest>(); }

}  // namespace regraft::cli
