#include "service/jobs/finish.hpp"

#include <algorithm>

#include "base/glob.hpp"
#include "base/markdown.hpp"
#include "base/text.hpp"
#include "service/commands.hpp"
#include "service/jobs/assign.hpp"
#include "service/jobs/branch.hpp"
#include "service/jobs/catch_up.hpp"
#include "service/jobs/results.hpp"
#include "service/jobs/standing.hpp"
#include "store/checks.hpp"
#include "store/commit_statuses.hpp"
#include "store/finishings.hpp"
#include "store/following.hpp"
#include "store/freezes.hpp"
#include "store/jobs.hpp"
#include "store/outbox.hpp"
#include "store/publications.hpp"

namespace regraft::service {
namespace {

// Whether a comment that is yet to be obeyed may freeze a branch.
bool is_freeze_coming(const std::string& repo, store::Database& database) {
  const auto freezes = [](const store::Job& job) {
    return job.heading.kind == "command" &&
           !parse_commands(std::get<job::Command>(job.payload()).comment.body).freezes.empty();
  };
  const auto any_is = [&](store::JobState state) {
    return std::ranges::any_of(store::list_jobs(database, {.repo = repo, .state = state}), freezes);
  };
  return any_is(store::JobState::kQueued) || any_is(store::JobState::kRunning);
}

class Finisher {
 public:
  Finisher(forge::PullRequest pull, const config::SiteRepo& repo, forge::Forge& forge,
           Mirror& mirror, store::Database& database, Reconciler& reconciler)
      : pull_(std::move(pull)),
        repo_(repo),
        forge_(forge),
        mirror_(mirror),
        database_(database),
        reconciler_(reconciler),
        state_(store::load_finishing(database, repo.name, pull_.number)),
        backport_(store::backport_behind(database, repo.name, pull_.number)),
        merges_(repo.finishing.auto_merge && backport_) {}

  // Does all but merge, and returns whether that is due.
  [[nodiscard]] bool prepare() {
    if (pull_.state != forge::PullRequest::State::kOpen) {
      clear_up(pull_.state == forge::PullRequest::State::kMerged);
      return false;
    }
    if (pull_.head_commit.empty()) return false;
    policy::Standing standing = standing_of(pull_, merges_, repo_, forge_, database_);
    show_gate(standing);
    if (!backport_) return false;
    if (backport_->status != BackportStatus::kPicked || backport_->onto != pull_.base_branch) {
      const std::string why = backport_->status == BackportStatus::kReverted
                                  ? "trunk has reverted its change."
                                  : "it is no longer this backport.";
      say(merges_ ? "**Not merged automatically:** " + why : "");
      return false;
    }
    assign();
    add_results(standing, mirror_, database_);
    tell_author(standing);
    if (!merges_ || !standing.has_platform) {
      say("");
      return false;
    }
    add_other_checks(standing, forge_, mirror_);
    add_authorship(standing, pull_, *backport_, forge_, mirror_, database_);
    standing.reverted_at = state_.reverted_at;
    // The forge may require our statuses. Sending them queues this job again.
    return !is_held(standing) &&
           store::unsent_statuses(database_, repo_.name, pull_.head_commit).empty();
  }

  void merge() {
    catch_up_on_comments(repo_.name, forge_, database_);  // We may have been down for a freeze.
    // Another thread obeys comments, and queues this job again once it has.
    if (is_freeze_coming(repo_.name, database_) ||
        store::find_freeze(database_, repo_.name, pull_.base_branch)) {
      return;
    }
    const std::optional<std::string> refusal =
        forge_.merge(pull_.number, pull_.head_commit, repo_.finishing.merge_method);
    if (!refusal) {
      reconciler_.queue(job::LookAtPullRequest{pull_.number});
      reconciler_.queue(job::LookAtBranch{pull_.base_branch});
      return clear_up(true);
    }
    store::Transaction transaction(database_);
    say("**It is ready, but the forge would not merge it**, and will be asked again: " +
        code_span(*refusal));
    if (const auto pause = policy::note_refusal(state_, pull_.head_commit)) {
      store::enqueue(database_, repo_.name, job::Finish{pull_.number}, *pause);
    }
    save();
    transaction.commit();
  }

 private:
  void save() { store::save_finishing(database_, repo_.name, state_); }

  void say(const std::string& markdown) {
    reconciler_.say({pull_.number, policy::Section::kMerge, markdown});
  }

  void show_gate(const policy::Standing& standing) {
    const std::optional<CommitStatus> status = policy::gate_status(standing, state_);
    if (!status ||
        (state_.gate_commit == pull_.head_commit && state_.gate_status == status->description)) {
      return;
    }
    // Until it is known to have arrived, the forge may show either this or the last.
    state_.gate_commit = pull_.head_commit;
    state_.gate_status.clear();
    save();
    forge_.set_status(pull_.head_commit, *status);
    state_.gate_status = status->description;
    save();
  }

  void assign() {
    if (state_.is_assigned) return;
    const std::vector<std::string> refusals = assign_backport(
        pull_, backport_->change.pull_request, backport_->requested_by, repo_, forge_);
    store::Transaction transaction(database_);
    reconciler_.say(
        {pull_.number, policy::Section::kBackport, join(refusals, "\n\n"), "assigning"});
    state_.is_assigned = true;
    save();
    transaction.commit();
  }

  void tell_author(const policy::Standing& standing) {
    const std::optional<policy::Trouble> trouble = policy::trouble_of(standing);
    if (!trouble || !repo_.finishing.tell_author) return;
    const std::string comment = policy::tell_author(standing, *trouble, "").comment;
    if (!store::Outbox(database_, repo_.name).sections(pull_.number, comment).empty()) return;
    // Whoever opened it to resolve a conflict has taken it over.
    const std::string author =
        pull_.author != standing.own_login && policy::is_person(pull_.author)
            ? pull_.author
            : author_of(backport_->change.pull_request, backport_->requested_by, forge_);
    if (!author.empty()) reconciler_.say(policy::tell_author(standing, *trouble, author));
  }

  // Says what it waits for, if anything.
  bool is_held(const policy::Standing& standing) {
    const std::vector<std::string> holds =
        policy::merge_holds(standing, repo_.finishing.auto_merge_approvals);
    if (holds.empty()) return false;
    say("**It will be merged automatically.** It waits for:\n\n- " + join(holds, "\n- "));
    return true;
  }

  void clear_up(bool is_merged) {
    if (!merges_ || !state_.is_assigned) return;
    say(is_merged ? "**Merged.**" : "**Closed.**");
    if (is_merged && pull_.head_repo == repo_.name && pull_.author == forge_.login())
      delete_branch();
  }

  // Only while it holds nothing but what was merged. The forge's API would not ask.
  void delete_branch() {
    if (mirror_.fetch_tip(pull_.head_branch) != pull_.head_commit) return;
    const std::string ref = "refs/heads/" + pull_.head_branch;
    try {
      mirror_.clone().repository.push(
          "origin", {":" + ref}, {fmt::format("--force-with-lease={}:{}", ref, pull_.head_commit)});
    } catch (const Error& error) {
      if (!contains(error.what(), "rejected]")) throw;
      mirror_.clone().progress.warn(error.what());  // It is protected, or has just moved.
    }
  }

  forge::PullRequest pull_;
  const config::SiteRepo& repo_;
  forge::Forge& forge_;
  Mirror& mirror_;
  store::Database& database_;
  Reconciler& reconciler_;
  policy::Finishing state_;
  std::optional<store::BackportBrief> backport_;
  bool merges_;
};

}  // namespace

void run_finish(const job::Finish& job, const config::SiteRepo& repo, forge::Forge& forge,
                BuildFetcher& fetcher, Mirror& mirror, store::LazyDatabase& store,
                Reconciler& reconciler) {
  if (!job.branch.empty()) {
    for (const PullNumber number : forge.open_pull_requests_into(job.branch)) {
      reconciler.queue(job::Finish{number});
    }
    return;
  }
  store::Database& database = store.open();
  std::optional<forge::PullRequest> pull = forge.pull_request(job.number);
  if (!pull || !Finisher(*pull, repo, forge, mirror, database, reconciler).prepare()) return;

  // Webhooks come late or never, so all is read again: trunk may have reverted the change, another
  // backport may have landed, another CI may have run again, and the pull request may have been
  // aimed elsewhere.
  const std::string trunk = mirror.trunk_name();
  if (mirror.fetch_tip(trunk) != store::Following(database, repo.name).tips()[trunk]) {
    look_at_branch(trunk, repo, mirror, store, reconciler);
  }
  if (!mirror.fetch_tip(pull->base_branch)) return;
  if (!reconciler.check(subject::PullRequest{job.number}).results.empty()) {
    look_at_results(pull->head_commit, repo, fetcher, mirror, database, reconciler);
  }
  pull = forge.pull_request(job.number);
  if (!pull) return;
  Finisher finisher(*pull, repo, forge, mirror, database, reconciler);
  if (finisher.prepare()) finisher.merge();
}

void show_group_gate(const MergeGroup& group, const config::SiteRepo& repo, forge::Forge& forge,
                     store::Database& database) {
  const auto freeze = store::find_freeze(database, repo.name, group.base_branch);
  if (freeze || is_managed(group.base_branch, repo)) {
    forge.set_status(group.head, policy::group_gate_status(freeze));
  }
}

void queue_finishing(const forge::PullRequest& pull, const config::SiteRepo& repo,
                     store::Database& database) {
  if (store::backport_of_pull_request(database, repo.name, pull.number) ||
      is_managed(pull.base_branch, repo) ||
      store::find_freeze(database, repo.name, pull.base_branch) ||
      !store::load_finishing(database, repo.name, pull.number).gate_commit.empty()) {
    store::enqueue(database, repo.name, job::Finish{pull.number});
  }
}

void queue_finishing_at(const CommitId& head, const config::SiteRepo& repo,
                        store::Database& database) {
  if (!repo.finishing.auto_merge) return;
  for (const Subject& subject : store::subjects_with_head(database, repo.name, head)) {
    const auto* pull = std::get_if<subject::PullRequest>(&subject);
    if (pull != nullptr && store::backport_of_pull_request(database, repo.name, pull->number)) {
      store::enqueue(database, repo.name, job::Finish{pull->number});
    }
  }
}

void queue_waiting_finishings(const config::SiteRepo& repo, store::Database& database) {
  for (const store::BackportBrief& backport : store::unfinished_backports(database, repo.name)) {
    if (backport.status == BackportStatus::kPicked &&
        (repo.finishing.auto_merge ||
         glob_match_any(repo.finishing.approval_branches, backport.onto))) {
      store::enqueue(database, repo.name, job::Finish{backport.pull_request});
    }
  }
}

}  // namespace regraft::service
