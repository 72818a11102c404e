#include "service/jobs/send.hpp"

#include "flow/backport/publish.hpp"
#include "report/forge_text.hpp"
#include "store/commit_statuses.hpp"
#include "store/outbox.hpp"

namespace regraft::service {

void send_comment(const job::SendComment& job, forge::Forge& forge, store::Database& database) {
  const auto sections = store::Outbox(database, forge.name()).sections(job.number, job.name);
  flow::post_comment(
      forge, job.number, job.name,
      sections.empty() ? "Nothing is asked for here." : report::join_sections(sections));
}

void send_statuses(const CommitId& commit, forge::Forge& forge, store::Database& database) {
  for (const auto& unsent : store::unsent_statuses(database, forge.name(), commit)) {
    forge.set_status(commit, policy::gravest(unsent.rivals));
    store::mark_sent(database, forge.name(), commit, unsent);
  }
}

}  // namespace regraft::service
