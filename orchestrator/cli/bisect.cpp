#include "flow/bisect/bisect.hpp"

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "git/repository.hpp"
#include "report/json.hpp"

namespace regraft::cli {
namespace {

Json bisection_json(const flow::Bisection& result) {
  Json probes = Json::array();
  for (const flow::BisectProbe& probe : result.probes) {
    probes.push_back({{"commit", probe.commit},
                      {"runs", probe.tally.runs},
                      {"failures", probe.tally.failures},
                      {"untestable", report::text_or_null(probe.untestable)}});
  }
  return {{"run", result.run},
          {"culprit", report::value_or_null(result.culprit)},
          {"candidates", result.candidates},
          {"reason", result.reason},
          {"platform", report::text_or_null(result.platform)},
          {"probes", probes}};
}

void print_bisection(Terminal& terminal, git::Repository& repository,
                     const flow::Bisection& result) {
  std::vector<Row> rows;
  for (const flow::BisectProbe& probe : result.probes) {
    const Cell seen =
        probe.untestable.empty()
            ? Cell(fmt::format("{}/{} failed", probe.tally.failures, probe.tally.runs),
                   probe.tally.failures > 0 ? Colour::kRed : Colour::kGreen)
            : Cell(probe.untestable, Colour::kYellow);
    rows.push_back({short_id(probe.commit), seen, repository.commit(probe.commit).subject()});
  }
  if (!rows.empty()) {
    terminal.table({"COMMIT", "ON " + result.platform, "SUBJECT"}, rows);
    terminal.line();
  }
  for (const CommitId& commit : result.candidates) {
    terminal.line_of({{result.culprit ? "Culprit: " : "Candidate: ", Colour::kBold},
                      fmt::format("{} {}", short_id(commit), repository.commit(commit).subject())});
  }
  terminal.line(result.reason);
}

class BisectCommand : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"bisect", "Find the commit that broke a test, even if it fails only sometimes",
            "regraft bisect Softmax.OddWidth --good v1.0 --bad release/1.0\n"
            "regraft bisect '(build)' --good v1.0 --bad HEAD --platform rocm"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({.name = "TEST", .help = "The test's id, or (build)", .required = true},
                  request_.test);
    arguments.add({"--good", "REV", "A commit from before the failure", true}, good_);
    arguments.add({"--bad", "REV", "A later commit that has it", true}, bad_);
    arguments.add({"--platform", "NAME", "Where to run (default: the first on which it fails)"},
                  request_.platform);
    arguments.add({"--suite", "NAME", "The suite that holds the test (default: look for it)"},
                  request_.suite);
    arguments.flag(
        "--with-tests", request_.with_tests,
        "Lay the bad commit's tests over each commit, for a test that is newer than the bug");
    arguments.add({"--max-runs", "N", "The budget of test runs (default 500)"}, max_runs_);
  }

  ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    constexpr std::int64_t kMostRuns = 100'000;
    if (max_runs_ == 0 || max_runs_ > kMostRuns)
      throw input_error("--max-runs must be from 1 to {}", kMostRuns);
    git::Repository& repository = workspace.repository();
    request_.good = repository.resolve(good_);
    request_.bad = repository.resolve(bad_);
    request_.max_runs = static_cast<int>(max_runs_.value_or(request_.max_runs));
    runner::SitePool runners = workspace.pool();
    const flow::Bisection result = flow::bisect(workspace.clone(), workspace.lazy_database(),
                                                runners, workspace.cancel(), request_);
    terminal.wants_json() ? terminal.print_json(bisection_json(result))
                          : print_bisection(terminal, repository, result);
    return result.candidates.empty() ? ExitStatus::kUndecided : ExitStatus::kFine;
  }

 private:
  flow::BisectRequest request_;
  std::string good_;
  std::string bad_;
  std::optional<std::int64_t> max_runs_;
};

}  // namespace

CommandPtr make_bisect() { return std::make_unique<BisectCommand>(); }

}  // namespace regraft::cli
