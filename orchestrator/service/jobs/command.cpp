#include "service/jobs/command.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/markdown.hpp"
#include "base/text.hpp"
#include "flow/waive/waive.hpp"
#include "service/commands.hpp"
#include "service/control.hpp"
#include "service/jobs/finish.hpp"
#include "service/jobs/pull_request.hpp"
#include "service/people.hpp"
#include "store/checks.hpp"
#include "store/freezes.hpp"
#include "store/wanted_backports.hpp"

namespace regraft::service {
namespace {

std::optional<std::string> refusal_of(const CommentPosted& comment, const Commands& commands,
                                      const config::SiteRepo& repo, forge::Forge& forge) {
  using policy::Act;
  for (const auto& [asked, act] :
       {std::pair{!commands.backports.empty(), Act::kBackport},
        {!commands.waivers.empty(), Act::kWaive},
        {commands.approval.has_value(), Act::kApprove},
        {!commands.freezes.empty(), Act::kFreeze},
        {commands.rerun || commands.cancel || !commands.problems.empty(), Act::kControl}}) {
    if (!asked) continue;
    if (auto refused = refusal_for(comment.author, act, repo, forge)) return refused;
    if (!comment.is_edited) continue;
    const bool has_managers = !repo.finishing.release_managers.empty();
    if (auto refused = policy::refusal_of_edited(act, has_managers)) return refused;
  }
  return std::nullopt;
}

// Freezing a mistyped name would leave the real branch open.
std::vector<std::string> unknown_branches(const std::vector<FreezeOrder>& freezes,
                                          const config::SiteRepo& repo, forge::Forge& forge) {
  std::vector<std::string> problems;
  for (const FreezeOrder& freeze : freezes) {
    for (const std::string& branch : config::branches_named(repo, freeze.branch)) {
      if (freeze.thaw || (is_branch_name(branch) && forge.has_branch(branch))) continue;
      problems.push_back(fmt::format("There is no branch {} to freeze.", code_span(branch)));
    }
  }
  return problems;
}

// Turns each command of one comment into events. Each returns what the reply should say of it, in
// Markdown; mostly nothing.
class CommandRunner {
 public:
  // `pull` is nothing for an issue.
  CommandRunner(const CommentPosted& comment, UnixTime given_at,
                const std::optional<forge::PullRequest>& pull, const config::SiteRepo& repo,
                store::LazyDatabase& store, Reconciler& reconciler)
      : comment_(comment),
        given_at_(given_at),
        pull_(pull),
        repo_(repo),
        store_(store),
        reconciler_(reconciler),
        subject_(subject::PullRequest{comment.number}) {
    if (pull && is_verified(*pull, repo, store.open())) head_ = pull->head_commit;
  }

  std::vector<std::string> run(const Commands& commands) {
    std::vector<std::string> replies;
    if (commands.cancel) replies.push_back(cancel());
    for (const BackportOrder& order : commands.backports)
      replies.push_back(backport(without_repository(order, repo_.name)));
    for (const WaiveOrder& order : commands.waivers) replies.push_back(waive(order));
    for (const FreezeOrder& order : commands.freezes) {
      for (const std::string& branch : config::branches_named(repo_, order.branch)) {
        replies.push_back(freeze(branch, order));
      }
    }
    if (commands.approval) replies.push_back(approve(*commands.approval));
    if (commands.rerun) replies.push_back(rerun());
    std::erase(replies, "");
    return replies;
  }

 private:
  bool submit_to_backports(const policy::BackportEvent& event) {
    bool any = false;
    for (const auto& order : store::orders_asked_on(store_.open(), repo_.name, comment_.number)) {
      any |= reconciler_.submit(order, event);
    }
    return any;
  }

  std::string cancel() {
    const bool withdrew = submit_to_backports(policy::BackportCancelled{comment_.number});
    const bool stopped = reconciler_.submit(subject_, policy::CancelAsked{head_});
    return withdrew || stopped ? "" : "Nothing is waiting or running here.";
  }

  std::string backport(BackportOrder order) {
    if (!pull_ && order.changes.empty() && order.batch.empty()) {
      return "On an issue, name what to backport: `/backport COMMIT... --onto BRANCH`.";
    }
    std::vector<std::string> targets;
    if (!order.target.empty()) {
      targets = config::branches_named(repo_, order.target);
      if (pull_ && order.changes.empty() && targets.size() > 1) {
        std::erase(targets, pull_->base_branch);
      }
    } else if (pull_) {
      for (const auto& [label, target] : labelled_targets(*pull_, repo_)) targets.push_back(target);
    }
    for (const std::string& target : targets) {
      order.target = target;
      reconciler_.submit(completed(order, pull_ ? comment_.number : 0),
                         policy::BackportAsked{{comment_.number, "", comment_.author, now(),
                                                order.with_prerequisites, order.with_follow_ups}});
    }
    return targets.empty() ? "Name a branch: `/backport BRANCH...`." : "";
  }

  std::string waive(const WaiveOrder& order) {
    const auto run =
        head_ ? policy::waivable_run(reconciler_.check(subject_), *head_) : std::nullopt;
    if (!run) return "There is no finished run of the latest commit to waive a failure in.";
    try {
      waive_and_show({.run = *run,
                      .test = order.test,
                      .author = comment_.author,
                      .reason = order.reason,
                      .by = order.by,
                      .asked_at = given_at_},
                     store_, reconciler_);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kInput) throw;
      return "Nothing was waived: " + code_span(error.what(), 1500);
    }
    return "";
  }

  std::string freeze(const std::string& branch, const FreezeOrder& order) {
    store::Database& database = store_.open();
    const bool was_frozen = store::find_freeze(database, repo_.name, branch).has_value();
    if (order.thaw && !was_frozen) return code_span(branch) + " is not frozen.";
    const policy::Freeze freeze{
        comment_.author, std::string(truncate_utf8(order.reason, flow::kMaxReasonBytes)), now()};
    store::set_freeze(database, repo_.name, branch,
                      order.thaw ? std::nullopt : std::optional(freeze));
    reconciler_.queue(job::Finish{0, branch});
    return code_span(branch) + (order.thaw ? " is thawed." : " is frozen.");
  }

  // Only the whole id will do: a commit with the same first digits is cheap to make.
  std::string approve(const std::string& commit) {
    if (!head_) return "Nothing here is verified, so nothing needs approval.";
    if (commit != head_->hex()) {
      return fmt::format("An approval must give the latest commit's whole id, which is {}.",
                         code_span(*head_));
    }
    reconciler_.submit(subject_, policy::Approved{*head_});
    return "";
  }

  std::string rerun() {
    const bool any = head_ ? reconciler_.submit(subject_, policy::RerunAsked{head_})
                           : submit_to_backports(policy::BackportRetried{comment_.number});
    return any ? "" : "There is nothing here to run again.";
  }

  const CommentPosted& comment_;
  UnixTime given_at_;
  const std::optional<forge::PullRequest>& pull_;
  const config::SiteRepo& repo_;
  store::LazyDatabase& store_;
  Reconciler& reconciler_;
  Subject subject_;
  std::optional<CommitId> head_;  // Nothing unless it is a pull request that is verified.
};

}  // namespace

void obey_comment(store::JobId id, const CommentPosted& comment, const config::SiteRepo& repo,
                  forge::Forge& forge, store::LazyDatabase& store, Reconciler& reconciler) {
  store::Database& database = store.open();
  const Commands commands = parse_commands(comment.body);
  const UnixTime given_at = store::find_job(database, id).value().created_at;
  std::vector<std::string> replies = commands.problems;
  if (auto refused = refusal_of(comment, commands, repo, forge)) replies = {*refused};
  if (replies.empty()) replies = unknown_branches(commands.freezes, repo, forge);
  const bool obeys = replies.empty();
  const auto pull = obeys ? forge.pull_request(comment.number) : std::nullopt;
  // A label that came first may still be waiting behind a fetch.
  if (pull && commands.cancel) look_at_labels(*pull, repo, forge, database, reconciler);

  store::Transaction transaction(database);
  if (obeys)
    replies = CommandRunner(comment, given_at, pull, repo, store, reconciler).run(commands);
  const std::string answer =
      fmt::format("To {}: {}", code_span(comment.author), join(replies, "\n\n"));
  reconciler.reply(comment.number, replies.empty() ? "" : answer);
  store::finish_job(database, id, {});
  // Merges have waited for this answer, even if it is a refusal.
  if (!commands.freezes.empty()) queue_waiting_finishings(repo, database);
  transaction.commit();
}

void obey_rerun_button(store::JobId id, const job::Rerun& rerun, const config::SiteRepo& repo,
                       forge::Forge& forge, store::Database& database, Reconciler& reconciler) {
  if (refusal_for(rerun.user, policy::Act::kControl, repo, forge)) return;
  store::Transaction transaction(database);
  for (const Subject& subject : store::subjects_with_head(database, forge.name(), rerun.commit)) {
    reconciler.submit(subject, policy::RerunAsked{rerun.commit});
  }
  store::finish_job(database, id, {});
  transaction.commit();
}

}  // namespace regraft::service
