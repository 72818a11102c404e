#include "service/jobs/pull_request.hpp"

#include <algorithm>

#include "base/glob.hpp"
#include "base/markdown.hpp"
#include "service/jobs/backport.hpp"
#include "service/jobs/control.hpp"
#include "service/jobs/follow_ups.hpp"
#include "service/jobs/mirror.hpp"
#include "service/triggers.hpp"
#include "store/backports.hpp"
#include "store/commit_statuses.hpp"
#include "store/publications.hpp"

namespace regraft::service {
namespace {

using forge::PullRequest;
using store::Job;
using store::JobKind;
using store::JobState;

bool is_backport(JobContext& context, const PullRequest& pull) {
  return store::backport_of_pull_request(context.database, context.repo.name, pull.number)
      .has_value();
}

void request_by_label(JobContext& context, const PullRequest& pull, const std::string& label,
                      const std::string& target) {
  Job job = backport_job(context.repo.name, {target}, pull.number, "");
  if (store::find_job(context.database, job.repo, job.kind, job.key)) return;
  const auto labelling = context.forge.labelling(pull.number, label);
  if (!labelling) throw external_error("the forge does not yet say who labelled #{}", pull.number);
  // Somebody commenting on a pull request of long ago must not bring its labels to life.
  const UnixTime since = context.following.since();
  if (pull.state != PullRequest::State::kOpen && std::max(pull.closed_at, labelling->time) < since)
    return;
  job.label = label;
  job.requested_by = labelling->user;
  if (context.forge.permission(labelling->user) >= forge::Permission::kWrite) {
    start_job(context.database, job);
  } else {
    tell(context.database, job,
         fmt::format("**Not backported to {}:** {} added the label, and only people with write "
                     "permission can ask for a backport.",
                     code_span(target), code_span(labelling->user)));
  }
}

void follow_backports(JobContext& context, const PullRequest& pull) {
  for (const Job& job : store::list_jobs(
           context.database,
           {.repo = context.repo.name, .kind = JobKind::kBackport, .pull_request = pull.number})) {
    if (!job.label.empty() && std::ranges::count(pull.labels, job.label) == 0) {
      stop_job(context.database, job, "the label was removed");
      store::forget_job(context.database, job.id);  // Adding it again then asks anew.
    }
  }
  if (pull.state != PullRequest::State::kOpen) wake_backports(context, {pull.number});
  for (const std::string& label : pull.labels) {
    const auto target = config::target_of_label(context.repo, label);
    if (target && is_branch_name(*target) && *target != pull.base_branch) {
      request_by_label(context, pull, label, *target);
    }
  }
}

void end_verification(JobContext& context, const PullRequest& pull, const std::optional<Job>& old) {
  const std::string why = pull.state == PullRequest::State::kOpen
                              ? "the pull request no longer goes into a release branch"
                              : "the pull request was closed first";
  if (old) {
    stop_job(context.database, *old, why);
    context.mirror.drop_pull_request(pull.number);
  }
  const Job verify = verify_job(context.repo.name, pull.number, pull.base_branch);
  store::CommitStatuses(context.database, verify).stand_on({});
  context.following.forget_pull_request(pull.number);
}

void ask_for_approval(JobContext& context, const Job& job, const std::optional<Job>& old) {
  store::Transaction transaction(context.database);
  if (old) stop_job(context.database, *old, "superseded by a newer push");
  context.following.forget_pull_request(job.pull_request);
  withdraw_verdict(context.database, job, "Waiting for a maintainer's approval");
  settle_superseded(context.database, job);
  tell(context.database, job,
       "**Waiting for approval.** Verifying this runs its code on the project's machines. After "
       "reading it, somebody with write permission can allow this one commit:\n\n" +
           code_block("/regraft approve " + job.head));
  transaction.commit();
}

bool is_trusted_now(JobContext& context, const PullRequest& pull) {
  // An App is no collaborator, so the forge would deny that our own pull requests are a writer's.
  const forge::Permission author = pull.author == context.forge.login()
                                       ? forge::Permission::kWrite
                                       : context.forge.permission(pull.author);
  return is_trusted(pull, context.repo.name, author);
}

}  // namespace

bool is_verified(JobContext& context, const PullRequest& pull) {
  return pull.state == PullRequest::State::kOpen &&
         (glob_match_any(context.repo.release_branches, pull.base_branch) ||
          is_backport(context, pull));
}

void follow_verification(JobContext& context, const PullRequest& pull, Repeat repeat) {
  const auto old = find_verify_job(context.database, context.repo.name, pull.number);
  if (!is_verified(context, pull)) return end_verification(context, pull, old);
  const auto base = context.mirror.fetch_tip(pull.base_branch);
  if (!base || pull.head_commit.empty()) return;  // A branch is gone; the forge will close it.
  Job job = verify_job(context.repo.name, pull.number, pull.base_branch);
  job.requested_by = pull.author;
  job.head = pull.head_commit;
  job.base = *base;
  job.text = pull.url;
  job.trusted = is_trusted_now(context, pull);
  if (!context.mirror.has_project(*base)) {
    if (!is_backport(context, pull)) return;
    return tell(
        context.database, job,
        "**Not verified:** neither the target nor the default branch has a `.regraft.toml`.");
  }
  if (!job.trusted && !context.following.is_approved(pull.number, job.head)) {
    return ask_for_approval(context, job, old);
  }
  context.mirror.fetch_pull_request(pull);
  store::Transaction transaction(context.database);
  const bool is_new = context.following.follow(pull.number, pull.base_branch);
  if (repeat == Repeat::kAlways || is_new || !old || old->head != job.head ||
      old->base != job.base) {
    start_job(context.database, job);
  }
  transaction.commit();
}

JobState run_pull_request(JobContext& context) {
  const auto pull = context.forge.pull_request(context.job.pull_request);
  if (!pull) throw input_error("the forge shows us no pull request #{}", context.job.pull_request);
  if (const auto backport =
          store::backport_of_pull_request(context.database, context.repo.name, pull->number)) {
    store::set_backport_closed(context.database, *backport,
                               pull->state == PullRequest::State::kClosed);
  }
  follow_verification(context, *pull, Repeat::kIfMoved);
  follow_backports(context, *pull);
  // A watched branch's own push does this: it is how a backport comes to be shown as landed.
  // A bot lands a pull request by pushing its commits and closing it.
  if (pull->state != PullRequest::State::kOpen &&
      !glob_match_any(context.repo.watch, pull->base_branch) &&
      find_verify_job(context.database, context.repo.name, pull->number) &&
      context.mirror.fetch_tip(pull->base_branch)) {
    refresh_missing(context, pull->base_branch);
  }
  return JobState::kDone;
}

}  // namespace regraft::service
