// Sending the outbox to the forge.

#include "flow/backport/publish.hpp"
#include "report/forge_text.hpp"
#include "service/jobs/context.hpp"
#include "store/commit_statuses.hpp"

namespace regraft::service {

store::JobState run_comment(JobContext& context) {
  const store::Job& job = context.job;
  const auto sections = context.outbox.sections(job.pull_request, job.text);
  flow::post_comment(
      context.forge, job.pull_request, job.text,
      sections.empty() ? "Nothing is asked for here." : report::join_sections(sections));
  return store::JobState::kDone;
}

store::JobState run_statuses(JobContext& context) {
  const store::Job& job = context.job;
  for (const auto& unsent : store::unsent_statuses(context.database, job.repo, job.head)) {
    context.forge.set_status(job.head, unsent.status);
    store::mark_sent(context.database, job.repo, job.head, unsent);
  }
  return store::JobState::kDone;
}

}  // namespace regraft::service
