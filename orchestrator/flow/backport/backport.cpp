#include "flow/backport/backport.hpp"

#include "flow/backport/finish.hpp"
#include "flow/backport/members.hpp"
#include "flow/backport/planning.hpp"
#include "git/project_file.hpp"

namespace regraft::flow {
namespace {

// Reads the configuration that verification will choose for the plan's head.
void check_planned_project(const Clone& clone, const BackportPlan& plan) {
  if (plan.result.status != BackportStatus::kPicked) return;
  git::ObjectStore& objects = clone.repository.objects();
  const git::Node file = objects.lookup(plan.steps.back().tree, config::kProjectFile);
  if (clone.config_file.empty() && git::is_regular(file.mode)) {
    static_cast<void>(
        config::parse_project(std::string(objects.read(file.id, "blob").bytes),
                              fmt::format("{}:{}", plan.result.onto, config::kProjectFile)));
  } else if (!git::find_project(&clone.repository, clone.config_file)) {
    throw input_error("there is no {} to verify {} with: run `regraft init`, or pass --no-verify",
                      config::kProjectFile, plan.result.onto);
  }
}

}  // namespace

std::vector<Backport> pick_backports(const Clone& clone, store::LazyDatabase& store,
                                     const BackportRequest& asked) {
  const BackportRequest request = with_batch_defaults(clone, store, asked);
  const NamedChange named = resolve_change(clone, request);
  const auto lock = lock_batch(clone.repository, request.batch);
  git::Picker picker(clone.repository);
  std::vector<BackportPlan> plans;
  for (const git::Branch& branch : named.targets) {
    plans.push_back(plan_for_target(clone, store, picker, named, branch, request));
    if (request.will_verify) check_planned_project(clone, plans.back());
  }
  return finish_backports(clone, store, std::move(plans), request);
}

}  // namespace regraft::flow
