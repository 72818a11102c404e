// Looking at a branch that may have moved, and asking the forge what we missed.

#include <re2/re2.h>

#include <algorithm>

#include "base/glob.hpp"
#include "git/history/log.hpp"
#include "service/jobs/backport.hpp"
#include "service/jobs/control.hpp"
#include "service/jobs/follow_ups.hpp"
#include "service/jobs/mirror.hpp"
#include "service/jobs/pull_request.hpp"
#include "service/triggers.hpp"

namespace regraft::service {
namespace {

using store::Job;
using store::JobState;

// Covers a difference between our clock and the forge's, and lists that lag behind.
constexpr UnixTime kCatchUpOverlapSeconds = 300;

bool matters(JobContext& context, const std::string& branch, const std::string& trunk) {
  return branch == trunk || glob_match_any(context.repo.watch, branch) ||
         !context.following.pull_requests_into(branch).empty();
}

// Only a hint of which backports are worth another try.
std::set<forge::Number> numbers_named_in(const std::vector<git::LoggedCommit>& commits) {
  static const RE2 kNumber(R"((?:#|/pulls?/)(\d{1,10})\b)", RE2::Latin1);
  std::set<forge::Number> numbers;
  for (const git::LoggedCommit& commit : commits) {
    re2::StringPiece rest(commit.message);
    for (forge::Number number = 0; RE2::FindAndConsume(&rest, kNumber, &number);)
      numbers.insert(number);
  }
  return numbers;
}

// `before` is empty where we do not know it.
void follow_trunk(JobContext& context, const CommitId& before, const CommitId& tip) {
  git::Repository& mirror = context.workspace.repository();
  const auto landed = before.empty() ? git::read_log(mirror, {tip}, {"--max-count=1"})
                                     : git::read_log(mirror, {tip, "^" + before});
  before.empty() ? wake_all_backports(context) : wake_backports(context, numbers_named_in(landed));
  tell_of_follow_ups(context, landed);
}

void verify_push(JobContext& context, const CommitId& before, const CommitId& tip) {
  const auto old = find_verify_job(context.database, context.repo.name, 0, context.job.branch);
  if ((old && old->head == tip) || !context.mirror.has_project(tip)) return;
  Job job = verify_job(context.repo.name, 0, context.job.branch);
  job.head = tip;
  // The base is the last push that got a verdict, so that no change goes uncompared.
  const bool lacks_verdict = old && old->state != JobState::kDone && !old->base.empty() &&
                             context.workspace.repository().find_commit(old->base);
  job.base = lacks_verdict ? old->base : before;
  if (job.base == tip) job.base = {};
  start_job(context.database, job);
}

void catch_up_on_branches(JobContext& context, bool first_time) {
  const std::string trunk = context.mirror.fetch_trunk();
  const std::map<std::string, CommitId> known = context.following.tips();
  for (const auto& [branch, tip] : context.mirror.remote_branches()) {
    const auto seen = known.find(branch);
    if ((seen != known.end() && seen->second == tip) || !matters(context, branch, trunk)) continue;
    if (first_time && seen == known.end()) {
      context.following.set_tip(branch, tip);  // Years of old release branches are not news.
    } else {
      store::enqueue(context.database, branch_job(context.repo.name, branch));
    }
  }
}

bool concerns_us(JobContext& context, const forge::PullRequest& pull) {
  const auto asks = [&](const std::string& label) {
    return config::target_of_label(context.repo, label).has_value();
  };
  return is_verified(context, pull) || std::ranges::any_of(pull.labels, asks) ||
         !store::list_jobs(context.database,
                           {.repo = context.repo.name, .pull_request = pull.number, .limit = 1})
              .empty();
}

}  // namespace

JobState run_branch(JobContext& context) {
  const std::string& branch = context.job.branch;
  const std::string trunk = context.mirror.trunk_name();
  if (!matters(context, branch, trunk)) return JobState::kDone;
  const auto tip = context.mirror.fetch_tip(branch);
  if (!tip) {
    context.following.forget_branch(branch);
    return JobState::kDone;
  }
  CommitId before = context.following.tips()[branch];
  if (!before.empty() && !context.workspace.repository().find_commit(before)) before = {};
  if (glob_match_any(context.repo.watch, branch)) verify_push(context, before, *tip);
  for (const forge::Number number : context.following.pull_requests_into(branch)) {
    store::enqueue(context.database, pull_request_job(context.repo.name, number));
  }
  if (before == *tip) return JobState::kDone;
  branch == trunk ? follow_trunk(context, before, *tip) : refresh_missing(context, branch);
  context.following.set_tip(branch, *tip);
  return JobState::kDone;
}

JobState run_catch_up(JobContext& context) {
  const UnixTime started = now();
  const UnixTime followed_since = context.following.since();
  const std::optional<UnixTime> last = context.following.caught_up_at();
  const UnixTime since = std::max(followed_since, last.value_or(0) - kCatchUpOverlapSeconds);
  const std::string& repo = context.repo.name;
  catch_up_on_branches(context, !last);
  for (const forge::PullRequest& pull : context.forge.pull_requests_updated_since(since)) {
    if (concerns_us(context, pull))
      store::enqueue(context.database, pull_request_job(repo, pull.number));
  }
  for (const forge::Comment& comment : context.forge.comments_since(since)) {
    const auto job = job_for_comment(repo, comment);
    if (job && comment.created_at >= since) store::enqueue_once(context.database, *job);
  }
  context.following.set_caught_up_at(started);
  return JobState::kDone;
}

}  // namespace regraft::service
