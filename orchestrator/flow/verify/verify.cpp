#include "flow/verify/verify.hpp"

#include <algorithm>
#include <exception>
#include <thread>

#include "base/text.hpp"
#include "flow/verify/live_run.hpp"
#include "flow/verify/platform_check.hpp"
#include "store/history.hpp"
#include "store/run_reader.hpp"

namespace regraft::flow {
namespace {

// One thread a platform; the runners' slots decide how many make progress at once.
std::vector<PlatformFindings> check_platforms(Workspace& workspace, Runners& runners, RunId run,
                                              const Plan& plan) {
  const std::vector<CommitId> history = history_commits(workspace.repository(), plan.change);
  WorkspaceOptions options = workspace.options();
  options.database = workspace.database_file();
  options.repo_name = workspace.repo_name();
  for (const PlatformPlan& part : plan.platforms) {  // Listed from the start, and in order.
    const store::PlatformWriter listed(workspace.database(), run, part.platform.name,
                                       part.platform.emulated);
  }

  std::vector<PlatformFindings> findings(plan.platforms.size());
  std::vector<std::exception_ptr> errors(plan.platforms.size());
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 0; i < plan.platforms.size(); ++i) {
      threads.emplace_back([&, i] {
        try {
          Workspace own(options, workspace.progress(), workspace.cancel());
          findings[i] = check_platform(own, runners, run, plan, plan.platforms[i], history);
        } catch (...) {
          errors[i] = std::current_exception();
        }
      });
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  return findings;
}

// What no single platform can see to be missing.
std::vector<Omission> gaps_of(const Plan& plan, const std::vector<PlatformFindings>& findings) {
  std::vector<Omission> gaps;
  std::vector<std::string> unknown;
  for (const std::string& test : plan.named_tests) {
    const auto has_it = [&](const PlatformFindings& some) {
      return some.named_tests.contains(test);
    };
    if (std::ranges::none_of(findings, has_it)) unknown.push_back(test);
  }
  if (const std::size_t count = unknown.size(); count > 0) {
    constexpr std::size_t kNamed = 5;
    unknown.resize(std::min(count, kNamed));
    gaps.push_back({"", "",
                    fmt::format("{} that no suite ran: {}{}", count_of(count, "test"),
                                join(unknown, ", "), count > kNamed ? ", ..." : ""),
                    true});
  }
  if (gaps.empty() && plan.expects_tests &&
      std::ranges::none_of(findings, &PlatformFindings::tested)) {
    gaps.push_back({"", "", "no platform executed any of the selected tests", true});
  }
  return gaps;
}

}  // namespace

Verification verify(Workspace& workspace, const VerifyRequest& request) {
  Runners runners(workspace);
  const Plan plan = plan_verification(workspace, runners, request);
  LiveRun run(workspace, plan.header);
  try {
    store::add_omissions(workspace.database(), run.id(), plan.left_out);
    if (request.on_started) request.on_started(run.id());
    const std::vector<PlatformFindings> findings =
        check_platforms(workspace, runners, run.id(), plan);
    store::add_omissions(workspace.database(), run.id(), gaps_of(plan, findings));
    Verification verification = run.finish();
    if (verification.conclusion == Conclusion::kRegression) {
      store::add_regression_paths(workspace.database(), run.id(), plan.change.paths);
    }
    return verification;
  } catch (const std::exception& error) {
    run.interrupt(error.what());
    throw;
  }
}

Verification load_verification(Workspace& workspace, RunId run) {
  std::optional<Verification> verification;
  if (std::filesystem::exists(workspace.database_file())) {
    verification = store::read_run(workspace.database(), run);
  }
  if (!verification) {
    throw input_error("there is no run {} in {}", run, workspace.database_file().string());
  }
  return std::move(*verification);
}

}  // namespace regraft::flow
