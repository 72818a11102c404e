// Verifying a pull request or a push.

#include "flow/verify/verify.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/markdown.hpp"
#include "service/jobs/context.hpp"
#include "service/jobs/control.hpp"
#include "service/jobs/mirror.hpp"
#include "store/backports.hpp"
#include "store/commit_statuses.hpp"
#include "store/publications.hpp"

namespace regraft::service {
namespace {

using store::Job;

// Adds the entries that only head has. Head can never change one that the base defines.
template <class Entry>
std::vector<std::string> add_new_entries(std::vector<Entry>& trusted,
                                         const std::vector<Entry>& heads) {
  std::vector<std::string> names;
  for (const Entry& entry : heads) {
    if (std::ranges::find(trusted, entry.name, &Entry::name) != trusted.end()) continue;
    trusted.push_back(entry);
    names.push_back(entry.name);
  }
  return names;
}

void choose_pull_request_project(JobContext& context, flow::VerifyRequest& request) {
  const auto heads = context.workspace.project_at(request.head);
  if (!heads) return;
  config::Project widened = *request.project;
  const std::vector<std::string> new_suites = add_new_entries(widened.suites, heads->suites);
  const std::vector<std::string> new_platforms =
      add_new_entries(widened.platforms, heads->platforms);
  if (new_suites.empty() && new_platforms.empty()) return;
  if (!context.following.is_approved(context.job.pull_request, context.job.head)) {
    request.unapproved_suites = new_suites;
    request.unapproved_platforms = new_platforms;
    return;
  }
  widened.digest = sha256_hex(widened.digest + heads->digest);
  request.project = std::move(widened);
}

void announce_run(JobContext& context, const config::Project& project, RunId run) {
  const Job& job = context.job;
  store::Transaction transaction(context.database);
  store::set_job_run(context.database, job.id, run);
  if (!is_interrupted(context.database, job.id)) {
    const std::string url = run_url(context.workspace.site().service.public_url, run);
    CommitStatus status{status_context(job), CommitStatus::State::kPending, "Running", url};
    store::CommitStatuses statuses(context.database, job);
    statuses.set(job.head, status);
    for (const config::Platform& platform : project.platforms) {
      status.context = status_context(job) + "/" + platform.name;
      if (!platform.optional) statuses.set(job.head, status);
    }
    if (const auto backport =
            store::backport_of_pull_request(context.database, job.repo, job.pull_request)) {
      store::set_backport_run(context.database, *backport, run);
    }
  }
  transaction.commit();
}

flow::VerifyRequest verify_request(JobContext& context) {
  const Job& job = context.job;
  const bool is_push = job.pull_request == 0;
  // What was pushed to the branch has landed, so its configuration is the branch's own.
  flow::VerifyRequest request{
      .head = job.head,
      .base = job.base,
      .project = context.mirror.trusted_project(is_push ? job.head : job.base),
      .trusted = job.trusted,
      .branch = is_push ? job.branch : "",
      .url = job.text};
  request.target = job.branch;
  if (!request.project) throw input_error("there is no {} to go by", config::kProjectFile);
  if (is_push) return request;
  const auto merged = context.mirror.merge_result(job.base, job.head);
  if (!merged) throw input_error("the pull request conflicts with {}", job.branch);
  request.head = *merged;
  choose_pull_request_project(context, request);
  return request;
}

}  // namespace

store::JobState run_verify(JobContext& context) {
  const Job& job = context.job;
  settle_superseded(context.database, job);  // A crash may have cut the run before this one short.
  flow::VerifyRequest request = verify_request(context);
  request.on_started = [&](RunId run) { announce_run(context, *request.project, run); };
  Workspace& workspace = context.workspace;
  runner::SitePool runners = workspace.pool();
  const Verification verification = flow::verify(workspace.clone(), workspace.lazy_database(),
                                                 runners, workspace.cancel(), request);
  const std::string remark =
      request.unapproved_suites.empty() && request.unapproved_platforms.empty()
          ? ""
          : "To run what this adds, somebody with write permission can comment:\n\n" +
                code_block("/regraft approve " + job.head);
  tell_verdict(context.database, job, verification, context.workspace.site().service.public_url,
               remark);
  return store::JobState::kDone;
}

}  // namespace regraft::service
