#include "flow/backport/backport.hpp"

#include "flow/backport/finish.hpp"

namespace regraft::flow {
namespace {

// Reads the configuration that verification will choose for the plan's head.
void check_planned_project(Workspace& workspace, const BackportPlan& plan) {
  if (plan.result.status != BackportStatus::kPicked) return;
  git::ObjectStore& objects = workspace.repository().objects();
  const git::Node file = objects.lookup(plan.steps.back().tree, config::kProjectFile);
  if (workspace.options().config.empty() && git::is_regular(file.mode)) {
    static_cast<void>(
        config::parse_project(std::string(objects.read(file.id, "blob").bytes),
                              fmt::format("{}:{}", plan.result.onto, config::kProjectFile)));
  } else if (!workspace.find_project()) {
    throw input_error("there is no {} to verify {} with: run `regraft init`, or pass --no-verify",
                      config::kProjectFile, plan.result.onto);
  }
}

}  // namespace

std::vector<Backport> backport(Workspace& workspace, const BackportRequest& request) {
  const NamedChange named = resolve_change(workspace, request);
  git::Picker picker(workspace.repository());
  std::vector<BackportPlan> plans;
  for (const git::Branch& branch : named.targets) {
    workspace.progress().step("Reading the history of " + branch.name);
    Target target(workspace, picker, branch, named.trunk, named.commits);
    plans.push_back(plan_backport(workspace, target, named, request));
    if (request.will_verify) check_planned_project(workspace, plans.back());
  }
  return finish_backports(workspace, std::move(plans), request);
}

}  // namespace regraft::flow
