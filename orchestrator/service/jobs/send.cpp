// Sending the outbox to the forge.

#include "flow/publish.hpp"
#include "flow/publish_text.hpp"
#include "service/jobs/context.hpp"

namespace regraft::service {

store::JobState run_comment(JobContext& context) {
  const store::Job& job = context.job;
  const auto sections = context.outbox.sections(job.pull_request, job.text);
  flow::post_comment(
      context.forge, job.pull_request, job.text,
      sections.empty() ? "Nothing is asked for here." : flow::join_sections(sections));
  return store::JobState::kDone;
}

store::JobState run_statuses(JobContext& context) {
  for (const store::StoredStatus& stored : context.outbox.statuses(context.job.head)) {
    if (stored.sent) continue;
    context.forge.set_status(context.job.head, stored.status);
    context.outbox.mark_sent(context.job.head, stored);
  }
  return store::JobState::kDone;
}

}  // namespace regraft::service
