#include "service/jobs/backport.hpp"

#include <algorithm>

#include "base/markdown.hpp"
#include "base/text.hpp"
#include "flow/backport/deliver.hpp"
#include "report/forge_text.hpp"
#include "service/jobs/control.hpp"
#include "service/jobs/mirror.hpp"
#include "service/triggers.hpp"

namespace regraft::service {
namespace {

using forge::PullRequest;
using store::Job;
using store::JobState;

std::vector<forge::Number> pull_requests_in(const BackportOrder& order) {
  std::vector<forge::Number> numbers;
  for (const std::string& change : order.changes) {
    if (change.starts_with('#')) numbers.push_back(parse_integer(change.substr(1)).value_or(0));
  }
  return numbers;
}

std::vector<Job> waiting_backports(JobContext& context) {
  return store::list_jobs(context.database,
                          {.repo = context.repo.name, .state = JobState::kWaiting});
}

JobState wait_for_landing(JobContext& context, std::string_view remark) {
  tell(context.database, context.job,
       fmt::format("**The backport to {} will be made once the change lands.**{}",
                   code_span(context.job.branch), remark));
  return JobState::kWaiting;
}

flow::BackportRequest backport_request(JobContext& context, const BackportOrder& order,
                                       const std::string& trunk) {
  flow::BackportRequest request{.changes = order.changes,
                                .targets = {order.target},
                                .trunk = trunk,
                                .with_prerequisites = order.with_prerequisites,
                                .with_follow_ups = order.with_follow_ups,
                                .requested_by = context.job.requested_by,
                                .forge = &context.forge};
  // In a fork, a bare number could also be upstream's.
  for (std::string& change : request.changes) {
    if (change.starts_with('#')) change.insert(0, context.repo.name);
  }
  return request;
}

report::BackportArguments local_command(const flow::BackportRequest& request) {
  report::BackportArguments arguments{request.changes, request.trunk};
  if (request.with_follow_ups) arguments.flags.emplace_back("--with-follow-ups");
  return arguments;
}

void pick_and_publish(JobContext& context, const flow::BackportRequest& request) {
  const flow::Delivery delivery{
      .publish = {{context.forge, context.repo.pull_request, request.requested_by}}};
  const BackportResult result = flow::backport(context.workspace.clone(),
                                               context.workspace.lazy_database(), request, delivery)
                                    .at(0);
  if (result.publication)
    store::enqueue(context.database,
                   pull_request_job(context.repo.name, result.publication->number));
  tell(context.database, context.job, report::backport_markdown(result, local_command(request)));
}

}  // namespace

void wake_backports(JobContext& context, const std::set<forge::Number>& numbers) {
  for (const Job& job : waiting_backports(context)) {
    const auto is_named = [&](forge::Number number) { return numbers.contains(number); };
    if (std::ranges::any_of(pull_requests_in(order_of(job)), is_named))
      store::enqueue(context.database, job);
  }
}

void wake_all_backports(JobContext& context) {
  for (const Job& job : waiting_backports(context)) store::enqueue(context.database, job);
}

JobState run_backport(JobContext& context) {
  const BackportOrder order = order_of(context.job);
  if (!context.mirror.fetch_tip(order.target)) {
    throw input_error("{} has no branch '{}'", context.repo.name, order.target);
  }
  std::string merged_into;
  for (const forge::Number number : pull_requests_in(order)) {
    const auto pull = context.forge.pull_request(number);
    if (!pull) throw input_error("{} has no pull request #{}", context.repo.name, number);
    if (pull->state == PullRequest::State::kOpen) return wait_for_landing(context, "");
    if (pull->state == PullRequest::State::kMerged) merged_into = pull->base_branch;
  }
  std::string trunk = context.mirror.fetch_trunk();
  // A fix can also travel from one release branch to an older one.
  if (!merged_into.empty() && merged_into != trunk && merged_into != order.target &&
      context.mirror.fetch_tip(merged_into)) {
    trunk = merged_into;
  }
  try {
    pick_and_publish(context, backport_request(context, order, trunk));
  } catch (const flow::NotLanded&) {
    return wait_for_landing(
        context, fmt::format(" It is closed, but no commit on {} names it yet.", code_span(trunk)));
  }
  return JobState::kDone;
}

}  // namespace regraft::service
