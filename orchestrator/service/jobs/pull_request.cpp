#include "service/jobs/pull_request.hpp"

#include <algorithm>
#include <exception>

#include "base/glob.hpp"
#include "git/history/message.hpp"
#include "service/commands.hpp"
#include "service/jobs/backoff.hpp"
#include "service/jobs/backport.hpp"
#include "service/jobs/finish.hpp"
#include "service/jobs/follow_ups.hpp"
#include "store/backport_runs.hpp"
#include "store/following.hpp"
#include "store/publications.hpp"
#include "store/wanted_backports.hpp"

namespace regraft::service {
namespace {

using forge::PullRequest;

bool is_backport(const PullRequest& pull, const std::string& repo, store::Database& database) {
  return store::backport_of_pull_request(database, repo, pull.number).has_value();
}

bool is_trusted_now(const PullRequest& pull, forge::Forge& forge) {
  // An App is no collaborator, so the forge would deny that our own pull requests are a writer's.
  const policy::Person author = pull.author == forge.login() ? policy::Person{pull.author, true}
                                                             : find_person(forge, pull.author);
  return policy::is_trusted(author, pull.head_repo, forge.name());
}

std::vector<std::string> origins_in(const PullRequest& pull, forge::Forge& forge) {
  std::vector<std::string> origins;
  try {
    for (const forge::PullCommit& commit : forge.commits_of(pull.number)) {
      std::ranges::copy(git::origins_of(commit.message), std::back_inserter(origins));
    }
  } catch (const Error& error) {  // With too many commits to list, only its branch's name can tell.
    if (!is_refusal(error)) throw;
  }
  return origins;
}

void look_at_backport_records(const PullRequest& pull, forge::Forge& forge,
                              store::Database& database, Reconciler& reconciler) {
  using State = policy::TargetPullRequestSeen::State;
  const auto records =
      store::backports_concerning(database, forge.name(), pull.base_branch, pull.number);
  if (records.empty()) return;
  policy::TargetPullRequestSeen seen{.head = {pull.number, pull.head_commit},
                                     .branch = pull.head_branch,
                                     .url = pull.url,
                                     .closed_at = pull.closed_at};
  if (pull.state == PullRequest::State::kClosed) seen.state = State::kClosed;
  if (pull.state == PullRequest::State::kMerged) seen.state = State::kMerged;
  if (std::ranges::count(records, BackportStatus::kConflict, &policy::BackportRecord::status) > 0) {
    seen.trusted = is_trusted_now(pull, forge);
    seen.origins = origins_in(pull, forge);
  }
  reconciler.submit(pull.base_branch, seen);
}

// Nothing where a branch is gone: the forge will close it.
std::optional<policy::PullRequestSeen> pull_request_seen(const PullRequest& pull,
                                                         const policy::Check& check,
                                                         forge::Forge& forge, Mirror& mirror) {
  const std::optional<CommitId> base = mirror.fetch_tip(pull.base_branch);
  if (!base || pull.head_commit.empty()) return std::nullopt;
  policy::PullRequestSeen seen{{pull.base_branch, pull.head_commit, *base, pull.url, pull.author,
                                is_trusted_now(pull, forge),
                                PullRequestHead{pull.number, pull.head_commit}}};
  seen.has_platform = mirror.has_platform(*base);
  seen.fetched = seen.has_platform && policy::may_run(check, seen.comparison);
  if (seen.fetched) mirror.fetch_pull_request(pull);
  return seen;
}

}  // namespace

policy::Person find_person(forge::Forge& forge, const std::string& login) {
  return {login, forge.permission(login) >= forge::Permission::kWrite};
}

bool is_verified(const PullRequest& pull, const config::SiteRepo& repo, store::Database& database) {
  return pull.state == PullRequest::State::kOpen &&
         (glob_match_any(repo.release_branches, pull.base_branch) ||
          is_backport(pull, repo.name, database));
}

std::vector<LabelledTarget> labelled_targets(const PullRequest& pull,
                                             const config::SiteRepo& repo) {
  std::vector<LabelledTarget> found;
  for (const std::string& label : pull.labels) {
    for (const std::string& target : config::targets_of_label(repo, label)) {
      if (is_branch_name(target) && target != pull.base_branch) found.push_back({label, target});
    }
  }
  return found;
}

void look_at_labels(const PullRequest& pull, const config::SiteRepo& repo, forge::Forge& forge,
                    store::Database& database, Reconciler& reconciler) {
  for (const BackportOrder& order : store::orders_asked_on(database, repo.name, pull.number)) {
    for (const policy::Request& request : reconciler.wanted(order).requests) {
      if (request.asked_on == pull.number && !request.label.empty() &&
          std::ranges::count(pull.labels, request.label) == 0) {
        reconciler.submit(order, policy::LabelRemoved{pull.number, request.label});
      }
    }
  }
  for (const auto& [label, target] : labelled_targets(pull, repo)) {
    const BackportOrder order = completed({target}, pull.number);
    const auto labelling = forge.labelling(pull.number, label);
    if (!labelling && policy::has_label(reconciler.wanted(order), pull.number, label)) continue;
    if (!labelling)
      throw external_error("the forge does not yet say who labelled #{}", pull.number);
    // Somebody commenting on a pull request of long ago must not bring its labels to life.
    if (pull.state != PullRequest::State::kOpen &&
        std::max(pull.closed_at, labelling->time) < store::Following(database, repo.name).since()) {
      continue;
    }
    const bool may_ask =
        !policy::refusal(find_person(forge, labelling->user), policy::Act::kBackport);
    reconciler.submit(
        order, policy::LabelSeen{{pull.number, label, labelling->user, labelling->time}, may_ask});
  }
}

void look_at_pull_request(PullNumber number, const config::SiteRepo& repo, forge::Forge& forge,
                          Mirror& mirror, store::LazyDatabase& store, Reconciler& reconciler) {
  const auto pull = forge.pull_request(number);
  if (!pull) throw input_error("the forge shows us no pull request #{}", number);
  store::Database& database = store.open();
  const Subject subject = subject::PullRequest{number};
  const policy::Check check = reconciler.check(subject);
  const bool is_open = pull->state == PullRequest::State::kOpen;
  if (!is_open) wake_backports(repo.name, std::set{number}, database, reconciler);
  // Labels come before any fetch, after which they could be stale and undo a command that was
  // obeyed meanwhile. Trouble with one must not keep the pull request from being verified.
  std::exception_ptr label_trouble;
  try {
    look_at_labels(*pull, repo, forge, database, reconciler);
  } catch (const Error&) {
    label_trouble = std::current_exception();
  }
  look_at_backport_records(*pull, forge, database, reconciler);
  if (!is_open && is_backport(*pull, repo.name, database)) {
    wake_backports_onto(repo.name, pull->base_branch, database, reconciler);
  }
  if (!is_verified(*pull, repo, database)) {
    using Why = policy::SubjectGone::Why;
    reconciler.submit(subject, policy::SubjectGone{is_open ? Why::kRetargeted : Why::kClosed});
    if (policy::is_followed(check)) mirror.drop_pull_request(number);
  } else if (auto seen = pull_request_seen(*pull, check, forge, mirror)) {
    seen->is_backport = is_backport(*pull, repo.name, database);
    reconciler.submit(subject, *seen);
  }
  // The new head's run may wait for long, or never start.
  if (is_open && !pull->head_commit.empty()) {
    store::forget_outdated_run(database, {repo.name, number, pull->head_commit, pull->base_branch});
  }
  queue_finishing(*pull, repo, database);
  if (label_trouble) std::rethrow_exception(label_trouble);
  // A bot lands a pull request by pushing its commits and closing it, so only the branch can tell
  // whether a backport has landed. A watched branch is looked at anyway.
  if (!is_open && check.phase != policy::Phase::kUnseen &&
      !glob_match_any(repo.watch, pull->base_branch) && mirror.fetch_tip(pull->base_branch)) {
    refresh_missing(pull->base_branch, mirror, store);
  }
}

}  // namespace regraft::service
