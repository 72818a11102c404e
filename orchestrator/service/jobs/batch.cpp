#include "service/jobs/batch.hpp"

#include "flow/backport/culprits.hpp"
#include "report/batch_text.hpp"
#include "store/backports.hpp"
#include "store/outbox.hpp"

namespace regraft::service {
namespace {

constexpr UnixTime kClockSkewSeconds = 3600;  // Between us and the forge.

// The batch whose latest run, of this pull request, is `run`.
std::optional<Backport> batch_verified_by(store::Database& database, const std::string& repo,
                                          PullNumber number, RunId run) {
  for (store::StoredBackport& stored : store::load_batches(database, repo)) {
    if (stored.pull_request == number && stored.run == run) return std::move(stored.backport);
  }
  return std::nullopt;
}

// We may have been stopped between opening it and noting its number. Anybody can copy our marker,
// so the author must be us too.
forge::Number find_tracker_issue(forge::Forge& forge, const store::Tracker& tracker) {
  const std::string marker = tracker.body.substr(0, tracker.body.find('\n'));
  for (const forge::Issue& issue :
       forge.issues_updated_since(tracker.created_at - kClockSkewSeconds)) {
    if (issue.body.starts_with(marker) && issue.author == forge.login()) return issue.number;
  }
  return 0;
}

}  // namespace

void show_batches(store::Database& database, const std::string& repo,
                  const std::string& public_url) {
  if (store::load_batches(database, repo).empty()) return;  // With no wait for the write lock.
  store::Transaction transaction(database);
  store::Outbox outbox(database, repo);
  for (const store::StoredBackport& stored : store::load_batches(database, repo)) {
    const Backport& batch = stored.backport;
    const bool is_over =
        batch.status == BackportStatus::kRetired || (batch.has_arrived() && batch.left_out() == 0);
    outbox.set_tracker(batch.id, {report::tracker_title(batch),
                                  report::tracker_body(stored, public_url), !is_over});
    // A pull request lists only what has been pushed to it.
    if (batch.status == BackportStatus::kPicked && stored.is_published) {
      outbox.set_section({stored.pull_request, "changes", report::kBatchComment},
                         report::batch_table(batch));
    }
  }
  transaction.commit();
}

void send_tracker(const job::SendTracker& job, forge::Forge& forge, store::Database& database) {
  store::Outbox outbox(database, forge.name());
  const std::optional<store::Tracker> tracker = outbox.tracker(job.backport);
  if (!tracker) return;
  forge::Issue issue{tracker->issue, tracker->title, tracker->body, tracker->is_open};
  if (issue.number != 0 && forge.edit_issue(issue)) return;
  issue.number = find_tracker_issue(forge, *tracker);
  if (issue.number == 0 || !forge.edit_issue(issue)) {
    issue.number = issue.is_open ? forge.create_issue(issue) : 0;
  }
  outbox.set_tracker_issue(job.backport, issue.number);
}

void note_batch_verdict(const PullRequestHead& pull, const Verification& run,
                        const std::string& repo, store::Database& database,
                        Reconciler& reconciler) {
  const std::optional<Backport> batch = batch_verified_by(database, repo, pull.number, run.run);
  if (!batch) return;
  if (run.conclusion == Conclusion::kPassed) {
    store::save_blames(database, batch->id, {});
    reconciler.cancel(job::FindCulprits{pull});
  }
  store::Outbox(database, repo).set_section({pull.number, "search", report::kBatchComment}, "");
  if (run.conclusion == Conclusion::kRegression) reconciler.queue(job::FindCulprits{pull, run.run});
}

void run_culprit_search(const job::FindCulprits& job, Mirror& mirror, store::LazyDatabase& store,
                        runner::Pool& runners, const Cancel& cancel) {
  const flow::Clone& clone = mirror.clone();
  std::optional<Backport> batch =
      batch_verified_by(store.open(), clone.name, job.pull_request.number, job.run);
  if (!batch || batch->status != BackportStatus::kPicked) return;
  const Verification run = flow::load_verification(store, job.run);
  if (run.conclusion != Conclusion::kRegression) return;  // It has been waived since.
  batch->commit = job.pull_request.commit;
  const flow::VerifyStep step{runners,
                              cancel,
                              {.head = {},
                               .project = mirror.trusted_project(run.header.base),
                               .trusted = run.header.trusted}};
  if (!step.how.project) throw input_error("there is no {} to go by", config::kProjectFile);
  const Culprits found = flow::find_culprits(clone, store, step, *batch, run);
  store::Outbox(store.open(), clone.name)
      .set_section({job.pull_request.number, "search", report::kBatchComment},
                   report::culprits_markdown(found, run.run));
}

}  // namespace regraft::service
