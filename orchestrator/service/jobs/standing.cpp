#include "service/jobs/standing.hpp"

#include <algorithm>
#include <map>

#include "base/glob.hpp"
#include "ci/choice.hpp"
#include "git/history/message.hpp"
#include "git/picker.hpp"
#include "report/forge_text.hpp"
#include "service/jobs/backoff.hpp"
#include "service/jobs/pull_request.hpp"
#include "service/people.hpp"
#include "store/backports.hpp"
#include "store/checks.hpp"
#include "store/ci_results.hpp"
#include "store/commit_statuses.hpp"
#include "store/freezes.hpp"
#include "store/publications.hpp"
#include "store/run_reader.hpp"

namespace regraft::service {
namespace {

std::optional<CommitId> known_tip(const std::string& branch, Mirror& mirror) {
  return mirror.clone().repository.find_commit("refs/remotes/origin/" + branch);
}

// Whether each commit that the target lacks is just what git makes of the one that it names. The
// record cannot tell: a pick that reuses somebody's resolution is "picked" too.
bool is_plainly_picked(const policy::Standing& standing, Mirror& mirror) {
  git::Repository& repository = mirror.clone().repository;
  const CommitId& head = standing.head.commit;
  const std::optional<CommitId> tip = known_tip(standing.target, mirror);
  if (!tip || !repository.find_commit(head)) return false;
  git::Picker picker(repository);
  for (const CommitId& id : repository.rev_list({}, {head, "^" + *tip})) {
    const git::Commit commit = repository.commit(id);
    const auto is_its_source = [&](const std::string& origin) {
      const std::optional<CommitId> source = repository.find_commit(origin);
      if (!source) return false;
      const git::Merged merged = picker.apply(repository.commit(*source), picker.base_tree(commit));
      return merged.clean() && merged.tree == commit.tree;
    };
    if (std::ranges::none_of(git::origins_of(commit.message), is_its_source)) return false;
  }
  return true;
}

// Not every token may list what other programs do. The branch's protections still hold.
template <class List>
auto unless_forbidden(const List& list) -> decltype(list()) {
  try {
    return list();
  } catch (const Error& error) {
    if (!is_refusal(error)) throw;
    return {};
  }
}

std::vector<std::string> committers_of(forge::Number number, forge::Forge& forge) {
  std::vector<std::string> logins;
  try {
    for (const forge::PullCommit& commit : forge.commits_of(number)) {
      logins.push_back(commit.committer);
    }
  } catch (const forge::TooManyCommits&) {
    return {};  // As for addresses that the forge does not know.
  }
  return logins;
}

}  // namespace

bool is_managed(const std::string& branch, const config::SiteRepo& repo) {
  return glob_match_any(repo.finishing.approval_branches, branch) ||
         (!repo.finishing.release_managers.empty() &&
          glob_match_any(repo.release_branches, branch));
}

policy::Standing standing_of(const forge::PullRequest& pull, bool merges,
                             const config::SiteRepo& repo, forge::Forge& forge,
                             store::Database& database) {
  policy::Standing standing{
      .head = {pull.number, pull.head_commit},
      .target = pull.base_branch,
      .opened_by = pull.author,
      .own_login = forge.login(),
      .is_draft = pull.is_draft,
      .freeze = store::find_freeze(database, repo.name, pull.base_branch),
      .needs_release_manager = glob_match_any(repo.finishing.approval_branches, pull.base_branch),
      .is_managed = is_managed(pull.base_branch, repo)};
  if (!merges && !standing.needs_release_manager) return standing;
  std::map<std::string, policy::Person> people;
  for (const Review& review : forge.reviews(pull.number)) {
    const auto [entry, is_new] = people.try_emplace(review.author);
    policy::Person& person = entry->second;
    if (is_new) {
      person = find_person(forge, review.author);
      person.is_release_manager = person.can_write && standing.needs_release_manager &&
                                  is_release_manager(review.author, repo, forge);
    }
    standing.reviews.push_back({review, person.can_write, person.is_release_manager});
  }
  return standing;
}

void add_results(policy::Standing& standing, Mirror& mirror, store::Database& database) {
  const std::string& repo = mirror.clone().name;
  const CommitId& head = standing.head.commit;
  const std::optional<CommitId> tip = known_tip(standing.target, mirror);
  const Subject subject = subject::PullRequest{standing.head.number};
  const policy::Check check = store::load_check(database, repo, subject);
  policy::RunsSeen runs;
  bool has_unmerged_builds = false;  // Of another CI, and not known to be of a merge with the base.
  if (const auto run = check.verdict ? store::read_run(database, *check.verdict) : std::nullopt) {
    const auto is_success = [](const CommitStatus& status) {
      return status.context == report::kPullRequestContext &&
             status.state == CommitStatus::State::kSuccess;
    };
    runs = {
        run->conclusion, store::was_tested(database, run->run, standing.head),
        std::ranges::any_of(store::CommitStatuses(database, repo, subject).of(head), is_success)};
    for (const PlatformResult& platform : run->platforms) {
      const auto builds =
          store::load_ci_results(database, {repo, subject, head, platform.name}).builds;
      has_unmerged_builds |= !builds.empty() && std::ranges::count(builds, check.comparison.base,
                                                                   &policy::CiBuild::base) == 0;
    }
    for (const TestVerdict& test : run->tests) {
      if (!test.waiver) continue;
      standing.waived_at = std::max(standing.waived_at.value_or(0), test.waiver->created_at);
    }
  }
  standing.has_platform = !tip || mirror.has_platform(*tip);
  standing.tested =
      policy::tested_state(check, {standing.target, head, tip.value_or(CommitId())}, runs);
  standing.conflicts = tip && standing.tested != policy::Tested::kGreen &&
                       mirror.clone().repository.find_commit(head) &&
                       !mirror.merge_result(*tip, head);
  standing.ci_lacks_tip = standing.tested == policy::Tested::kGreen && has_unmerged_builds &&
                          !mirror.clone().repository.is_ancestor(check.comparison.base, head);
}

void add_other_checks(policy::Standing& standing, forge::Forge& forge, Mirror& mirror) {
  const std::optional<CommitId> tip = known_tip(standing.target, mirror);
  if (!tip || standing.tested != policy::Tested::kGreen) return;
  const CommitId& head = standing.head.commit;
  const std::optional<config::Project> project = mirror.trusted_project(*tip);
  standing.other_checks =
      ci::unjudged_checks(unless_forbidden([&] { return forge.workflow_runs(head); }),
                          unless_forbidden([&] { return forge.reported_statuses(head); }),
                          project ? project->platforms : std::vector<config::Platform>());
}

void add_authorship(policy::Standing& standing, const forge::PullRequest& pull,
                    const store::BackportBrief& backport, forge::Forge& forge, Mirror& mirror,
                    store::Database& database) {
  const std::string& repo = mirror.clone().name;
  standing.is_our_push = pull.head_repo == repo &&
                         store::was_pushed(database, repo, pull.head_branch, pull.head_commit);
  standing.is_batch = !batch_name(backport.change.key).empty();
  // A batch takes in what people push to it.
  const bool is_ours_alone = standing.is_our_push && !standing.is_batch;
  standing.is_adapted = any_adapted(store::load_backport_items(database, backport.id)) ||
                        (is_ours_alone && !is_plainly_picked(standing, mirror));
  if (!is_ours_alone && !standing.reviews.empty()) {
    standing.committers = committers_of(pull.number, forge);
  }
}

}  // namespace regraft::service
