#include "service/jobs/control.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/markdown.hpp"
#include "report/forge_text.hpp"
#include "report/verification.hpp"
#include "store/commit_statuses.hpp"

namespace regraft::service {
namespace {

using store::Job;
using store::JobKind;
using State = CommitStatus::State;

constexpr std::size_t kMaxVerdictBytes = 50'000;  // The comment has other sections too.
constexpr int kQuietFailures = 4;                 // Half a minute of trouble is not worth a word.
constexpr const char* kSuperseded = "Superseded by a newer push";

// The sections of our main comment, in the order in which they appear.
store::SectionKey verdict_section(forge::Number number) { return {number, "1 verdict"}; }

store::SectionKey backport_section(forge::Number number, const std::string& job_key) {
  return {number, "2 backport " + job_key};
}

store::SectionKey reply_section(forge::Number number) { return {number, "3 reply"}; }

// Ends, as errors, those of the commit's statuses that are still pending.
void settle_statuses(store::CommitStatuses statuses, const CommitId& commit,
                     const std::string& why) {
  for (const CommitStatus& status : statuses.of(commit)) {
    if (status.state == State::kPending)
      statuses.set(commit, {status.context, State::kError, why, status.url});
  }
}

void start_verification(store::Database& database, const Job& job) {
  const auto old = store::find_job(database, job.repo, job.kind, job.key);
  // A branch's run is left to finish, or a busy branch would never get a result.
  const bool finishes =
      old && job.pull_request == 0 && old->state == store::JobState::kRunning && !old->runs_again;
  if (old && old->head != job.head && !finishes) {
    settle_statuses({database, job}, old->head, kSuperseded);
  }
  withdraw_verdict(database, job, "Queued");
  tell(
      database, job,
      fmt::format("**Verifying** {} against {} at {}.", job.head, code_span(job.branch), job.base));
}

}  // namespace

void tell(store::Database& database, const Job& job, const std::string& markdown) {
  if (job.pull_request == 0) return;
  store::Outbox outbox(database, job.repo);
  if (job.kind == JobKind::kVerify) {
    outbox.set_section(verdict_section(job.pull_request), markdown);
  } else if (job.kind == JobKind::kBackport) {
    outbox.set_section(backport_section(job.pull_request, job.key), markdown);
  } else if (job.kind == JobKind::kCommand) {
    outbox.set_section(reply_section(job.pull_request), markdown);
  }
}

Job verify_job(const std::string& repo, forge::Number pull_request, const std::string& branch) {
  const std::string what = pull_request == 0 ? branch : fmt::format("#{}", pull_request);
  return {.repo = repo,
          .kind = JobKind::kVerify,
          .key = (pull_request == 0 ? "branch " : "pull request ") + what,
          .summary = "Verify " + what,
          .pull_request = pull_request,
          .branch = branch};
}

std::optional<Job> find_verify_job(store::Database& database, const std::string& repo,
                                   forge::Number pull_request, const std::string& branch) {
  return store::find_job(database, repo, JobKind::kVerify,
                         verify_job(repo, pull_request, branch).key);
}

std::string status_context(const Job& verify) {
  return verify.pull_request == 0 ? report::kPushContext : report::kPullRequestContext;
}

bool is_interrupted(store::Database& database, store::JobId job) {
  const auto stored = store::find_job(database, job);
  return stored && stored->interrupted;
}

store::JobId start_job(store::Database& database, const Job& job) {
  store::Transaction transaction(database);
  const bool verifies = job.kind == JobKind::kVerify;
  if (verifies) start_verification(database, job);
  const store::JobId id =
      store::enqueue(database, job,
                     verifies && job.pull_request != 0 ? store::IfRunning::kInterrupt
                                                       : store::IfRunning::kLetFinish);
  transaction.commit();
  return id;
}

bool stop_job(store::Database& database, const Job& job, const std::string& why) {
  store::Transaction transaction(database);
  if (!store::cancel_job(database, job.id)) return false;
  if (job.kind == JobKind::kVerify) {
    settle_statuses({database, job}, job.head, "Not verified: " + why);
    tell(database, job, fmt::format("**Not verified:** {}.", why));
  } else if (job.kind == JobKind::kBackport) {
    tell(database, job, fmt::format("**Not backported to {}:** {}.", code_span(job.branch), why));
  }
  transaction.commit();
  return true;
}

void tell_failure(store::Database& database, const Job& job, const std::string& error, bool final) {
  if (!final && job.failures < kQuietFailures) return;
  store::Transaction transaction(database);
  if (is_interrupted(database, job.id)) return;
  std::string what = "The command";
  if (job.kind == JobKind::kBackport) what = "The backport to " + code_span(job.branch);
  if (job.kind == JobKind::kVerify) what = "Verification";
  if (job.kind == JobKind::kVerify && final) {
    settle_statuses({database, job}, job.head, "Verification failed");
  }
  tell(database, job,
       fmt::format("**{} {}**\n\n{}", what,
                   final ? "failed." : "is held up, and will be tried again.", code_block(error)));
  transaction.commit();
}

void withdraw_verdict(store::Database& database, const Job& verify, const std::string& why) {
  store::CommitStatuses statuses(database, verify);
  for (const CommitStatus& status : statuses.of(verify.head)) {
    statuses.set(verify.head, {status.context, State::kPending, why});
  }
  statuses.set(verify.head, {status_context(verify), State::kPending, why});
  if (verify.pull_request != 0) statuses.stand_on(verify.head);
}

void settle_superseded(store::Database& database, const Job& verify) {
  store::Transaction transaction(database);
  const CommitId latest = store::find_job(database, verify.id).value_or(verify).head;
  store::CommitStatuses statuses(database, verify);
  for (const CommitId& commit : statuses.pending_commits()) {
    if (commit != verify.head && commit != latest) settle_statuses(statuses, commit, kSuperseded);
  }
  transaction.commit();
}

void tell_verdict(store::Database& database, const Job& verify, const Verification& verification,
                  const std::string& public_url, const std::string& remark) {
  store::Transaction transaction(database);
  if (is_interrupted(database, verify.id)) return;
  const std::string url = run_url(public_url, verification.run);
  std::vector<CommitStatus> statuses =
      report::statuses_of(verification, status_context(verify), url);
  store::CommitStatuses stored(database, verify);
  // A platform that an earlier run had must neither stay pending nor turn green untested.
  for (const CommitStatus& earlier : stored.of(verify.head)) {
    if (std::ranges::count(statuses, earlier.context, &CommitStatus::context) > 0) continue;
    statuses.push_back(
        {earlier.context, State::kError, "Left out: nothing ran on this platform", url});
  }
  for (const CommitStatus& status : statuses) stored.set(verify.head, status);
  if (verify.pull_request == 0) store::advance_job_base(database, verify.id, verify.head);
  tell(database, verify,
       report::verification_markdown(verification, url, kMaxVerdictBytes) + "\n" + remark);
  transaction.commit();
}

std::string run_url(const std::string& public_url, RunId run) {
  return public_url.empty() ? "" : fmt::format("{}/runs/{}", public_url, run);
}

}  // namespace regraft::service
