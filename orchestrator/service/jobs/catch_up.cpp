#include "service/jobs/catch_up.hpp"

#include <algorithm>

#include "service/jobs/branch.hpp"
#include "service/jobs/finish.hpp"
#include "service/jobs/pull_request.hpp"
#include "service/jobs/results.hpp"
#include "service/triggers.hpp"
#include "store/checks.hpp"
#include "store/following.hpp"
#include "store/jobs.hpp"
#include "store/wanted_backports.hpp"

namespace regraft::service {
namespace {

// Covers a difference between our clock and the forge's, and lists that lag behind.
constexpr UnixTime kCatchUpOverlapSeconds = 300;

UnixTime unread_since(store::Following& following) {
  return std::max(following.since(), following.caught_up_at().value_or(0) - kCatchUpOverlapSeconds);
}

void catch_up_on_branches(const config::SiteRepo& repo, forge::Forge& forge, Mirror& mirror,
                          store::Database& database) {
  store::Following following(database, repo.name);
  const bool is_first_time = !following.caught_up_at();
  const std::string trunk = mirror.fetch_trunk();
  const std::map<std::string, CommitId> known = following.tips();
  const std::map<std::string, CommitId> tips = mirror.remote_branches();
  for (const auto& [branch, tip] : tips) {
    if (const auto group = forge.merge_group_at(branch, tip)) {
      store::enqueue(database, repo.name, job::LookAtMergeGroup{*group});
      continue;
    }
    const auto seen = known.find(branch);
    if (seen != known.end() && seen->second == tip) continue;
    if (!branch_matters(branch, trunk, repo, database)) continue;
    if (is_first_time && seen == known.end()) {
      following.set_tip(branch, tip);  // Years of old release branches are not news.
    } else {
      store::enqueue(database, repo.name, job::LookAtBranch{branch});
    }
  }
  record_moved_tips(tips, repo, mirror, database);
}

bool concerns_us(const forge::PullRequest& pull, const config::SiteRepo& repo,
                 store::Database& database) {
  const auto asks = [&](const std::string& label) {
    return !config::targets_of_label(repo, label).empty();
  };
  return is_verified(pull, repo, database) || std::ranges::any_of(pull.labels, asks) ||
         store::load_check(database, repo.name, subject::PullRequest{pull.number}).phase !=
             policy::Phase::kUnseen ||
         !store::orders_asked_on(database, repo.name, pull.number).empty() ||
         !store::backports_concerning(database, repo.name, pull.base_branch, pull.number).empty();
}

}  // namespace

void catch_up_on_comments(const std::string& repo, forge::Forge& forge, store::Database& database) {
  store::Following following(database, repo);
  const UnixTime since = unread_since(following);
  for (const forge::Comment& comment : forge.comments_since(since)) {
    const auto job = job_for_event(
        CommentPosted{comment.id, comment.number, comment.author, comment.body, comment.is_edited});
    if (job && comment.created_at >= since) store::enqueue_once(database, repo, *job);
  }
}

void catch_up(const config::SiteRepo& repo, forge::Forge& forge, Mirror& mirror,
              store::Database& database) {
  const UnixTime started = now();
  store::Following following(database, repo.name);
  const UnixTime since = unread_since(following);
  catch_up_on_branches(repo, forge, mirror, database);
  for (const forge::PullRequest& pull : forge.pull_requests_updated_since(since)) {
    if (concerns_us(pull, repo, database)) {
      store::enqueue(database, repo.name, job::LookAtPullRequest{pull.number});
    } else {
      queue_finishing(pull, repo, database);  // A branch that we do not verify can have the gate.
    }
  }
  catch_up_on_comments(repo.name, forge, database);
  catch_up_on_results(repo.name, database);
  following.set_caught_up_at(started);
}

}  // namespace regraft::service
