#include "service/jobs/run.hpp"

#include "base/overloaded.hpp"
#include "flow/share/share.hpp"
#include "policy/notices.hpp"
#include "service/jobs/backport.hpp"
#include "service/jobs/batch.hpp"
#include "service/jobs/branch.hpp"
#include "service/jobs/catch_up.hpp"
#include "service/jobs/chat.hpp"
#include "service/jobs/command.hpp"
#include "service/jobs/finish.hpp"
#include "service/jobs/pull_request.hpp"
#include "service/jobs/release.hpp"
#include "service/jobs/results.hpp"
#include "service/jobs/send.hpp"
#include "service/jobs/verify.hpp"

namespace regraft::service {
namespace {

constexpr int kMergeGroupTries = 4;  // A quarter of a minute for its branch to appear.

}  // namespace

store::JobState run_job(const store::Job& job, const config::SiteRepo& repo, forge::Forge& forge,
                        Workspace& workspace) {
  store::LazyDatabase& store = workspace.lazy_database();
  Reconciler reconciler(store.open(), repo.name, workspace.site().service.public_url);
  std::optional<Mirror> opened;
  const auto mirror = [&]() -> Mirror& { return opened.emplace(workspace.clone(), forge); };
  const auto fetcher = [&] {
    return BuildFetcher(ci_servers(workspace.site(), repo, forge), forge, workspace.repository(),
                        store, workspace.cancel());
  };
  store::JobState ending = store::JobState::kDone;
  std::visit(
      Overloaded{[&](const job::CatchUp&) {
                   note_overdue_backports(repo, store.open());
                   catch_up(repo, forge, mirror(), store.open());
                   queue_waiting_finishings(repo, store.open());
                   flow::receive_shared(mirror().clone(), store);
                   queue_due_surveys(store.open(), repo.name);
                 },
                 [&](const job::LookAtBranch& look) {
                   look_at_branch(look.branch, repo, mirror(), store, reconciler);
                 },
                 [&](const job::LookAtPullRequest& look) {
                   look_at_pull_request(look.number, repo, forge, mirror(), store, reconciler);
                 },
                 [&](const job::LookAtMergeGroup& look) {
                   look_at_merge_group(look.group, job.failures + 1 >= kMergeGroupTries, repo,
                                       mirror(), reconciler);
                   show_group_gate(look.group, repo, forge, store.open());
                 },
                 [&](const job::LookAtResults& look) {
                   BuildFetcher builds = fetcher();
                   look_at_results(look.commit, repo, builds, mirror(), store.open(), reconciler);
                   builds.throw_any_outage();
                   queue_finishing_at(look.commit, repo, store.open());
                 },
                 [&](const job::RetryBuild& retry) { fetcher().retry(retry); },
                 [&](const job::Command& command) {
                   obey_comment(job.id, command.comment, repo, forge, store, reconciler);
                 },
                 [&](const job::Rerun& rerun) {
                   obey_rerun_button(job.id, rerun, repo, forge, store.open(), reconciler);
                 },
                 [&](const job::Backport& backport) {
                   ending = run_backport(backport, repo, forge, mirror(), store, reconciler);
                 },
                 [&](const job::Verify& verify) {
                   runner::SitePool runners = workspace.pool();
                   run_verify(job.id, verify, mirror(), store, runners, workspace.cancel(),
                              reconciler);
                 },
                 [&](const job::FindCulprits& search) {
                   runner::SitePool runners = workspace.pool();
                   run_culprit_search(search, mirror(), store, runners, workspace.cancel());
                 },
                 [&](const job::Finish& finish) {
                   BuildFetcher builds = fetcher();
                   run_finish(finish, repo, forge, builds, mirror(), store, reconciler);
                 },
                 [&](const job::SendChat&) {
                   send_chat(repo, store.open(), workspace.progress(), workspace.cancel());
                 },
                 [&](const job::Mark& mark) { run_mark(mark, mirror(), store); },
                 [&](const job::Survey& survey) { run_survey(survey, mirror(), store); },
                 [&](const job::Bisect& bisect) {
                   if (bisect.bad_commit.empty()) {
                     return prepare_bisection(job.id, bisect, mirror(), store.open());
                   }
                   runner::SitePool runners = workspace.pool();
                   run_bisection(job.id, bisect, mirror(), store, runners, workspace.cancel());
                 },
                 [&](const job::SendTracker& send) { send_tracker(send, forge, store.open()); },
                 [&](const job::SendComment& send) { send_comment(send, forge, store.open()); },
                 [&](const job::SendStatuses& send) {
                   send_statuses(send.commit, forge, store.open());
                   queue_finishing_at(send.commit, repo, store.open());
                 }},
      job.payload());
  if (lane_of(job.payload()) != Lane::kApi) {
    show_batches(store.open(), repo.name, workspace.site().service.public_url);
  }
  // A catch-up finds what no run of ours brought about: an upload, say.
  if (lane_of(job.payload()) == Lane::kVerify ||
      std::holds_alternative<job::CatchUp>(job.payload())) {
    note_branch_health(repo, workspace.site().service.public_url, store.open());
  }
  return ending;
}

void report_failure(const store::Job& job, const store::JobEnding& ending, Reconciler& reconciler) {
  const policy::JobFailure failure{ending.error, ending.state == store::JobState::kFailed,
                                   job.failures};
  JobPayload payload;
  try {
    payload = job.payload();
  } catch (const Error&) {
    return;  // That is why it failed, and only the payload could say whom to tell.
  }
  if (const auto* verify = std::get_if<job::Verify>(&payload)) {
    reconciler.submit(verify->subject, policy::RunFailed{verify->ticket, failure});
  } else if (const auto* backport = std::get_if<job::Backport>(&payload)) {
    reconciler.submit(backport->order, policy::BackportFailed{backport->ticket, failure});
  } else if (const auto* command = std::get_if<job::Command>(&payload)) {
    const std::string notice = policy::notices::failure("The command", failure);
    if (!notice.empty()) reconciler.reply(command->comment.number, notice);
  }
}

}  // namespace regraft::service
