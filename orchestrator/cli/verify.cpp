#include "flow/verify/verify.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/other_ci.hpp"
#include "cli/print_verification.hpp"
#include "cli/run_files.hpp"
#include "cli/verify_options.hpp"
#include "flow/ingest/fetched.hpp"
#include "flow/verify/plan.hpp"
#include "report/verification.hpp"

namespace regraft::cli {
namespace {

Json plan_json(const flow::Plan& plan) {
  Json platforms = Json::array();
  for (const flow::PlatformPlan& part : plan.platforms) {
    Json suites = Json::array();
    for (const flow::SuitePlan& suite : part.suites) {
      suites.push_back({{"name", suite.suite.name},
                        {"reason", suite.reason},
                        {"tests", suite.tests},
                        {"runners", suite.runners},
                        {"shards", suite.parts}});
    }
    platforms.push_back({{"name", part.platform.name},
                         {"runners", part.runners},
                         {"builders", part.builders},
                         {"suites", suites}});
  }
  return {{"head", plan.header.head},
          {"base", plan.header.base},
          {"platforms", platforms},
          {"left_out", report::omissions_json(plan.left_out)}};
}

void print_plan(Terminal& terminal, const flow::Plan& plan) {
  std::vector<Row> rows;
  for (const flow::PlatformPlan& part : plan.platforms) {
    const std::string builders = join(part.builders.empty() ? part.runners : part.builders, ", ");
    if (part.suites.empty() && !part.runners.empty()) {
      rows.push_back(
          {part.platform.name, kBuildTest, builders,
           part.platform.build_only ? "it is build-only" : "no suite is selected for it"});
    } else if (!part.builders.empty()) {
      rows.push_back({part.platform.name, kBuildTest, builders, "it has `build_needs`"});
    }
    for (const flow::SuitePlan& suite : part.suites) {
      std::string runners = join(suite.runners, ", ");
      if (suite.parts > 1) runners += fmt::format(" (up to {} shards)", suite.parts);
      rows.push_back({part.platform.name, suite.suite.name, runners, suite.reason});
    }
  }
  if (!rows.empty()) terminal.table({"PLATFORM", "SUITE", "RUNNERS", "WHY"}, rows);
  print_omissions(terminal, plan.left_out);
  if (std::ranges::any_of(plan.left_out, &Omission::blocks)) {
    terminal.line("With that missing, the run cannot pass.", Colour::kYellow);
  }
}

// The local branch that a revision names, or nothing.
std::string branch_named(git::Repository& repository, const std::string& revision) {
  constexpr std::string_view kHeads = "refs/heads/";
  std::string name = std::string(kHeads) + revision;
  if (revision == "HEAD") name = repository.symbolic_ref("HEAD").value_or("");
  if (!name.starts_with(kHeads) || !repository.find_commit(name)) return {};
  return name.substr(kHeads.size());
}

bool is_excused_by_parent(git::Repository& repository, const Verification& verification) {
  const git::Commit head = repository.commit(verification.header.head);
  return !head.parents.empty() && head.parents.front() == verification.header.base &&
         std::ranges::count(verification.tests, Verdict::kPreexisting, &TestVerdict::verdict) > 0;
}

class VerifyCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"verify", "Build and test a commit, and judge each failure against a base",
            "regraft verify HEAD --base release/1.0\n"
            "regraft verify fix --base main --prove --platform cuda\n"
            "regraft verify HEAD --base main --failed-in 41 --junit verdicts.xml\n"
            "regraft verify HEAD --base main --failed-in https://ci.example.com/job/PR-80/12/"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({.name = "HEAD", .help = "The commit to judge", .required = true}, head_);
    arguments.add({"--base", "REV", "The commit to compare it with (default: its parent)"}, base_);
    options_.declare(arguments);
    arguments.add(
        {"--failed-in", "RUN", "Run only the tests that failed in this run, or at this URL"},
        failed_in_);
    arguments.add(
        {"--branch", "NAME", "File the run under this branch (default: the one that HEAD names)"},
        branch_);
    arguments.flag("--dry-run", dry_run_, "Only print what would run, where and why");
    files_.declare(arguments);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    if (!dry_run_) files_.clear();
    flow::VerifyRequest request = request_for(workspace.repository());
    if (is_url(failed_in_)) {
      const Verification imported = import_build(workspace, terminal, request);
      if (std::ranges::none_of(imported.tests, flow::calls_for_rerun)) {
        return conclude_without_reruns(workspace, terminal, imported);
      }
      request.failed_in = imported.run;
    }
    runner::SitePool runners = workspace.pool();
    if (dry_run_) {
      const flow::Plan plan =
          flow::plan_verification(workspace.clone(), workspace.lazy_database(), runners, request);
      terminal.wants_json() ? terminal.print_json(plan_json(plan)) : print_plan(terminal, plan);
      return ExitStatus::kFine;
    }
    const Verification verification = flow::verify(workspace.clone(), workspace.lazy_database(),
                                                   runners, workspace.cancel(), request);
    files_.write(workspace.database(), verification);
    if (base_.empty() && is_excused_by_parent(workspace.repository(), verification)) {
      terminal.warn(
          "base is head's parent, so a `preexisting` failure may come from an earlier commit of "
          "this branch: to judge the whole branch, give --base the commit where it began");
    }
    report_verification(terminal, verification);
    return status_of(verification.conclusion);
  }

 private:
  [[nodiscard]] flow::VerifyRequest request_for(git::Repository& repository) const {
    flow::VerifyRequest request{.head = repository.resolve(head_), .branch = branch_};
    if (!failed_in_.empty() && !is_url(failed_in_)) {
      request.failed_in = parse_integer(failed_in_);
      if (request.failed_in.value_or(-1) < 0) {
        throw input_error("--failed-in takes a run's number, or the URL of a build");
      }
    }
    if (!base_.empty()) request.base = repository.resolve(base_);
    if (request.branch.empty()) request.branch = branch_named(repository, head_);
    if (!base_.empty()) request.target = branch_named(repository, base_);
    options_.apply(request);
    return request;
  }

  // Under the platform that its failures are then rerun on.
  Verification import_build(Workspace& workspace, Terminal& terminal,
                            const flow::VerifyRequest& request) const {
    if (dry_run_) throw input_error("--dry-run stores nothing: `ingest` the URL, and give its run");
    const config::Project project = flow::required_project(workspace.clone(), request.head);
    if ((request.platforms.empty() ? project.platforms.size() : request.platforms.size()) != 1) {
      throw input_error("say which one platform the build tested, with --platform");
    }
    flow::IngestRequest import{
        .commit = "",
        .platform = request.platforms.empty()
                        ? project.platforms.front().name
                        : flow::platform_named(project, request.platforms.front()).name,
        .base = request.base};
    complete_request(workspace, import);
    const std::unique_ptr<ci::Build> build = open_build_at(workspace, failed_in_);
    if (build->summary().built(request.head)) import.commit = request.head;
    const Ingestion ingestion = flow::ingest(&workspace.repository(), workspace.lazy_database(),
                                             workspace.cancel(), import, *build);
    for (const std::string& warning : ingestion.warnings) terminal.warn(warning);
    Verification imported =
        flow::load_verification(workspace.lazy_database(), ingestion.stored.run);
    if (imported.header.head == request.head) return imported;
    const std::string other = fmt::format("{} built {}, not {}", build->summary().url,
                                          short_id(imported.header.head), short_id(request.head));
    if (std::ranges::none_of(imported.tests, flow::calls_for_rerun)) {
      throw input_error("{}, and has no failure to rerun", other);
    }
    terminal.warn(other);
    return imported;
  }

  // The build's own result stands: passed, or undecided where it died.
  ExitStatus conclude_without_reruns(Workspace& workspace, Terminal& terminal,
                                     const Verification& imported) {
    files_.write(workspace.database(), imported);
    report_verification(terminal, imported);
    if (imported.conclusion != Conclusion::kPassed) {
      terminal.warn("the build names no test to rerun: leave out --failed-in to run them all here");
    }
    return status_of(imported.conclusion);
  }

  std::string head_;
  std::string base_;
  std::string branch_;
  std::string failed_in_;
  bool dry_run_ = false;
  VerifyOptions options_;
  RunFiles files_;
};

}  // namespace

CommandPtr make_verify() { return std::make_unique<VerifyCommand>(); }

}  // namespace regraft::cli
