#include "service/jobs/release.hpp"

#include "flow/bisect/bisect.hpp"
#include "flow/candidates/candidates.hpp"
#include "flow/health/ancestry.hpp"
#include "flow/missing/missing.hpp"
#include "flow/share/share.hpp"
#include "flow/status/status.hpp"
#include "service/backport_command.hpp"
#include "store/surveys.hpp"

namespace regraft::service {
namespace {

constexpr UnixTime kWorkedOnSeconds = 30 * 24 * 3600;
constexpr std::size_t kCandidatesKept = 100;

CommitId required_tip(Mirror& mirror, const std::string& branch) {
  if (const auto tip = mirror.fetch_tip(branch)) return *tip;
  throw input_error("{} has no branch '{}'", mirror.clone().name, branch);
}

}  // namespace

void run_mark(const job::Mark& job, Mirror& mirror, store::LazyDatabase& store) {
  const flow::Clone& clone = mirror.clone();
  const std::string trunk = mirror.fetch_trunk();
  required_tip(mirror, job.branch);
  flow::receive_shared(clone, store);
  static_cast<void>(flow::mark_changes(clone, store,
                                       {with_repository({job.change}, clone.name),
                                        {job.branch},
                                        trunk,
                                        job.mark,
                                        job.note,
                                        job.author}));
  store::enqueue(store.open(), clone.name, job::Survey{job.branch});
  if (job.share) static_cast<void>(flow::share_marks(clone, store));
}

void run_survey(const job::Survey& job, Mirror& mirror, store::LazyDatabase& store) {
  const flow::Clone& clone = mirror.clone();
  const std::string trunk = mirror.fetch_trunk();
  const CommitId tip = required_tip(mirror, job.branch);
  if (job.branch == trunk) throw input_error("{} is trunk, so it lacks nothing", trunk);
  flow::record_tip(clone.repository, store.open(), clone.name, job.branch, tip);
  flow::receive_shared(clone, store);
  static_cast<void>(flow::find_missing(clone, store, {job.branch, trunk}));
  static_cast<void>(flow::find_candidates(clone, store, {job.branch, trunk, kCandidatesKept}));
}

void queue_due_surveys(store::Database& database, const std::string& repo) {
  const UnixTime renew_before = now() - policy::kSurveySeconds / 2;
  for (const std::string& branch :
       store::Surveys(database, repo).due(now() - kWorkedOnSeconds, renew_before)) {
    // One that only a person can mend, as of a deleted branch, waits for that person.
    const auto last = store::find_job(database, repo, job::Survey{branch});
    if (!last || last->state == store::JobState::kDone) {
      store::enqueue(database, repo, job::Survey{branch});
    }
  }
}

void prepare_bisection(store::JobId id, job::Bisect job, Mirror& mirror,
                       store::Database& database) {
  const flow::Clone& clone = mirror.clone();
  static_cast<void>(mirror.fetch_trunk());
  const CommitId tip = required_tip(mirror, job.branch);
  job.bad_commit = job.bad.empty() ? tip : clone.repository.resolve(job.bad);
  // The mirror also holds outsiders' pull requests, and a bisection runs its commits as trusted.
  // It runs only ancestors of the bad one.
  if (!clone.repository.is_ancestor(job.bad_commit, tip)) {
    throw input_error("the bad commit {} is not on {}", short_id(job.bad_commit), job.branch);
  }
  const std::optional<CommitId> good_tip = mirror.fetch_tip(job.good);
  job.good_commit = good_tip ? *good_tip : clone.repository.resolve(job.good);
  store::Transaction transaction(database);
  if (!store::find_job(database, id).value().interrupted) store::enqueue(database, clone.name, job);
  transaction.commit();
}

void run_bisection(store::JobId id, const job::Bisect& job, Mirror& mirror,
                   store::LazyDatabase& store, runner::Pool& runners, const Cancel& cancel) {
  const flow::BisectRequest request{
      .test = job.test,
      .good = job.good_commit,
      .bad = job.bad_commit,
      .platform = job.platform,
      .suite = job.suite,
      .with_tests = job.with_tests,
      .project = mirror.trusted_project(job.bad_commit),
      .on_started = [&](RunId run) { store::set_job_run(store.open(), id, run); }};
  static_cast<void>(flow::bisect(mirror.clone(), store, runners, cancel, request));
}

}  // namespace regraft::service
