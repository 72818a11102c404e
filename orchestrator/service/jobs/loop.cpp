#include "service/jobs/loop.hpp"

#include "forge/connect.hpp"
#include "runner/slurm_jobs.hpp"
#include "service/jobs/backoff.hpp"
#include "service/jobs/mirror.hpp"
#include "service/jobs/run.hpp"
#include "service/log.hpp"
#include "service/polling.hpp"
#include "store/following.hpp"
#include "store/open.hpp"
#include "store/run_writer.hpp"

namespace regraft::service {
namespace {

using store::Job;
using store::JobState;

constexpr std::size_t kMaxThreadsInLane = 4;
// A longer rate limit sends the job back to the queue, and frees its thread.
constexpr Duration kServicePatience = std::chrono::seconds(3);

class JobProgress final : public Progress {
 public:
  explicit JobProgress(store::JobId job) : job_(job) {}

  void warn(std::string_view text) override {
    log(Level::kWarning, "job_warning", {{"job", job_}, {"message", std::string(text)}});
  }

 private:
  store::JobId job_;
};

void log_ending(const Job& job, const store::JobEnding& ending, Duration took) {
  std::vector<LogField> fields = {{"job", job.id},
                                  {"repo", job.repo},
                                  {"summary", job.heading.summary},
                                  {"state", std::string(name_of(ending.state))},
                                  {"ms", took.count()}};
  if (ending.error.empty()) return log(Level::kInfo, "job", fields);
  fields.push_back({"error", ending.error});
  log(ending.state == JobState::kFailed ? Level::kError : Level::kWarning, "job", fields);
}

}  // namespace

JobLoop::JobLoop(WorkspaceOptions options, Metrics& metrics, Wakeup& jobs_changed)
    : options_(std::move(options)), metrics_(metrics), jobs_changed_(jobs_changed) {
  for (const config::SiteRepo& repo : options_.site.repos) {
    repos_[repo.name] = {&repo, forge::connect(repo, halted_, kServicePatience)};
    prepare_mirror(mirror_path(options_.site.state_dir, repo.name), repo.clone_url);
  }
  recover();
  for (std::size_t count = std::min(repos_.size(), kMaxThreadsInLane); count > 0; --count) {
    threads_.emplace_back([this] { work(Lane::kGit); });
    threads_.emplace_back([this] { work(Lane::kApi); });
  }
  for (int count = options_.site.service.parallel_runs; count > 0; --count) {
    threads_.emplace_back([this] { work(Lane::kVerify); });
  }
  threads_.emplace_back([this] { supervise(); });
}

JobLoop::~JobLoop() { drain(Duration::zero()); }

void JobLoop::drain(Duration limit) {
  draining_.request();
  const Stopwatch watch;
  while (!running().empty() && watch.elapsed() < limit) std::this_thread::sleep_for(Duration(20));
  halted_.request();
  jobs_changed_.notify();
  threads_.clear();
}

void JobLoop::recover() {
  store::Database database = store::open(options_.database);
  store::Transaction transaction(database);
  for (const Job& job : store::list_jobs(database, {.state = JobState::kRunning})) {
    if (job.run) store::interrupt_run(database, *job.run, "the service stopped");
    finish(database, job, {JobState::kQueued});
    log(Level::kInfo, "job_recovered", {{"job", job.id}, {"summary", job.heading.summary}});
  }
  store::retry_jobs_now(database);  // A restart often follows the mending of what held them up.
  for (const auto& [name, hosted] : repos_) store::Following(database, name).begin();
  transaction.commit();
}

void JobLoop::work(Lane lane) {
  poll_database(options_.database, jobs_changed_, draining_, [&](store::Database& database) {
    const std::optional<Job> job = store::claim_job(database, lane);
    if (job) run(database, *job);
    return job.has_value();
  });
}

void JobLoop::run(store::Database& database, const Job& job) {
  const Stopwatch watch;
  const Cancel cancel = halted_.child();
  {
    const std::scoped_lock lock(mutex_);
    running_.insert_or_assign(job.id, cancel);
  }
  store::JobEnding ending = attempt(job, cancel);
  ending.error = without_secrets(ending.error);
  {
    const std::scoped_lock lock(mutex_);
    running_.erase(job.id);
  }
  record(database, job, ending);
  log_ending(job, ending, watch.elapsed());
  metrics_.count_job(job.heading.kind,
                     ending.state == JobState::kQueued ? "postponed" : name_of(ending.state));
  jobs_changed_.notify();
}

store::JobEnding JobLoop::attempt(const Job& job, const Cancel& cancel) {
  try {
    const auto hosted = repos_.find(job.repo);
    if (hosted == repos_.end()) throw input_error("{} is no longer in the site file", job.repo);
    const config::SiteRepo& repo = *hosted->second.settings;
    forge::Forge& forge = *hosted->second.forge;
    WorkspaceOptions options = options_;
    options.directory = mirror_path(options_.site.state_dir, repo.name);
    options.repo_name = repo.name;
    options.git_credentials = forge::git_credentials(repo.clone_url, forge);
    JobProgress progress(job.id);
    Workspace workspace(std::move(options), progress, cancel);
    return {run_job(job, repo, forge, workspace)};
  } catch (const std::exception& problem) {
    // Stopping a job can break what it was doing in any number of ways.
    return cancel.requested() ? store::JobEnding{JobState::kQueued}
                              : ending_after(problem, job, now());
  }
}

void JobLoop::finish(store::Database& database, const Job& job,
                     const store::JobEnding& ending) const {
  store::Transaction transaction(database);
  if (ending.state == JobState::kQueued || ending.state == JobState::kFailed) {
    Reconciler reconciler(database, job.repo, options_.site.service.public_url);
    report_failure(job, ending, reconciler);
  }
  store::finish_job(database, job.id, ending);
  transaction.commit();
}

// A job left marked as running would hold up its repository, so a full disk is waited out.
void JobLoop::record(store::Database& database, const Job& job, const store::JobEnding& ending) {
  do {
    try {
      return finish(database, job, ending);
    } catch (const std::exception& problem) {
      log(Level::kError, "database", {{"error", problem.what()}});
    }
  } while (halted_.sleep(kTroublePause));
}

void JobLoop::supervise() {
  try {
    Progress quiet;
    Workspace workspace(options_, quiet, halted_);
    runner::cancel_orphaned_jobs(*workspace.runner_site());
  } catch (const std::exception& problem) {
    log(Level::kWarning, "abandoned_jobs", {{"error", problem.what()}});
  }
  poll_database(options_.database, jobs_changed_, halted_, [&](store::Database& database) {
    for (const auto& [id, cancel] : running()) {
      const std::optional<Job> job = store::find_job(database, id);
      if (job && job->interrupted) cancel.request();
    }
    return false;
  });
}

std::map<store::JobId, Cancel> JobLoop::running() {
  const std::scoped_lock lock(mutex_);
  return running_;
}

}  // namespace regraft::service
