#include "service/jobs/command.hpp"

#include "base/markdown.hpp"
#include "base/text.hpp"
#include "flow/waive/waive.hpp"
#include "service/commands.hpp"
#include "service/jobs/pull_request.hpp"
#include "store/checks.hpp"
#include "store/wanted_backports.hpp"

namespace regraft::service {
namespace {

std::optional<std::string> refusal_of(const Commands& commands, const policy::Person& author) {
  using policy::Act;
  for (const auto& [asked, act] :
       {std::pair{!commands.backports.empty(), Act::kBackport},
        {!commands.waivers.empty(), Act::kWaive},
        {commands.approval.has_value(), Act::kApprove},
        {commands.rerun || commands.cancel || !commands.problems.empty(), Act::kControl}}) {
    if (auto refused = asked ? policy::refusal(author, act) : std::nullopt) return refused;
  }
  return std::nullopt;
}

// Turns each command of one comment into events. Each returns what the reply should say of it, in
// Markdown; mostly nothing.
class CommandRunner {
 public:
  // `pull` is nothing for an issue.
  CommandRunner(const CommentPosted& comment, const std::optional<forge::PullRequest>& pull,
                const config::SiteRepo& repo, store::LazyDatabase& store, Reconciler& reconciler)
      : comment_(comment),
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
      targets.push_back(order.target);
    } else if (pull_) {
      for (const std::string& label : pull_->labels) {
        const auto target = config::target_of_label(repo_, label);
        if (target && is_branch_name(*target)) targets.push_back(*target);
      }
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
      static_cast<void>(flow::waive(
          store_,
          {.run = *run, .test = order.test, .author = comment_.author, .reason = order.reason}));
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kInput) throw;
      return "Nothing was waived: " + code_span(error.what());
    }
    reconciler_.submit(subject_, policy::Waived{});
    return "";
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
  const Commands commands = parse_commands(comment.body);
  std::vector<std::string> replies = commands.problems;
  if (auto refused = refusal_of(commands, find_person(forge, comment.author))) replies = {*refused};
  const bool obeys = replies.empty();
  const auto pull = obeys ? forge.pull_request(comment.number) : std::nullopt;
  // A label that came first may still be waiting behind a fetch.
  if (pull && commands.cancel) look_at_labels(*pull, repo, forge, store.open(), reconciler);

  store::Transaction transaction(store.open());
  if (obeys) replies = CommandRunner(comment, pull, repo, store, reconciler).run(commands);
  reconciler.reply(
      comment.number,
      replies.empty() ? ""
                      : fmt::format("To {}: {}", code_span(comment.author), join(replies, "\n\n")));
  store::finish_job(store.open(), id, {});
  transaction.commit();
}

void obey_rerun_button(store::JobId id, const job::Rerun& rerun, forge::Forge& forge,
                       store::Database& database, Reconciler& reconciler) {
  if (policy::refusal(find_person(forge, rerun.user), policy::Act::kControl)) return;
  store::Transaction transaction(database);
  for (const Subject& subject : store::subjects_with_head(database, forge.name(), rerun.commit)) {
    reconciler.submit(subject, policy::RerunAsked{rerun.commit});
  }
  store::finish_job(database, id, {});
  transaction.commit();
}

}  // namespace regraft::service
