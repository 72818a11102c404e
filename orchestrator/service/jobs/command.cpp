// Obeying a comment.

#include "base/markdown.hpp"
#include "base/text.hpp"
#include "flow/waive/waive.hpp"
#include "service/jobs/control.hpp"
#include "service/jobs/pull_request.hpp"
#include "service/triggers.hpp"

namespace regraft::service {
namespace {

using forge::PullRequest;
using store::Job;
using store::JobKind;
using store::JobState;

// Each step returns what the reply should say of it, in Markdown; mostly nothing.
class Obedience {
 public:
  explicit Obedience(JobContext& context)
      : context_(context),
        job_(context.job),
        pull_(context.forge.pull_request(job_.pull_request)) {}

  std::vector<std::string> obey(const Commands& commands) {
    std::vector<std::string> replies;
    if (commands.cancel) replies.push_back(cancel());
    for (const BackportOrder& order : commands.backports) replies.push_back(backport(order));
    for (const WaiveOrder& order : commands.waivers) replies.push_back(waive(order));
    if (commands.approval) replies.push_back(approve(*commands.approval));
    if (commands.rerun) replies.push_back(rerun());
    std::erase(replies, "");
    return replies;
  }

 private:
  [[nodiscard]] std::vector<Job> jobs(JobKind kind) const {
    return store::list_jobs(context_.database,
                            {.repo = job_.repo, .kind = kind, .pull_request = job_.pull_request});
  }

  std::string cancel() {
    bool any = false;
    for (const JobKind kind : {JobKind::kBackport, JobKind::kVerify}) {
      for (const Job& job : jobs(kind)) any |= stop_job(context_.database, job, "cancelled");
    }
    return any ? "" : "Nothing is waiting or running here.";
  }

  std::string backport(BackportOrder order) {
    if (!pull_ && order.changes.empty()) {
      return "On an issue, name what to backport: `/backport COMMIT... --onto BRANCH`.";
    }
    std::vector<std::string> targets;
    if (!order.target.empty()) targets.push_back(order.target);
    for (const std::string& label :
         pull_&& targets.empty() ? pull_->labels : std::vector<std::string>()) {
      if (const auto target = config::target_of_label(context_.repo, label))
        targets.push_back(*target);
    }
    for (const std::string& target : targets) {
      order.target = target;
      start_job(context_.database,
                backport_job(job_.repo, order, job_.pull_request, job_.requested_by));
    }
    return targets.empty() ? "Name a branch: `/backport BRANCH...`." : "";
  }

  std::string waive(const WaiveOrder& order) {
    const auto verify = find_verify_job(context_.database, job_.repo, job_.pull_request);
    if (!pull_ || !verify || verify->state != JobState::kDone || !verify->run ||
        verify->head != pull_->head_commit || !context_.following.is_followed(pull_->number)) {
      return "There is no finished run of the latest commit to waive a failure in.";
    }
    store::Transaction transaction(context_.database);
    const Verification waived =
        flow::waive(context_.workspace.lazy_database(), {.run = *verify->run,
                                                         .test = order.test,
                                                         .author = job_.requested_by,
                                                         .reason = order.reason});
    tell_verdict(context_.database, *verify, waived, context_.workspace.site().service.public_url);
    transaction.commit();
    return "";
  }

  // Only the whole id will do: a commit with the same first digits is cheap to make.
  std::string approve(const std::string& commit) {
    if (!pull_ || !is_verified(context_, *pull_))
      return "Nothing here is verified, so nothing needs approval.";
    if (commit != pull_->head_commit.hex()) {
      return fmt::format("An approval must give the latest commit's whole id, which is {}.",
                         code_span(pull_->head_commit));
    }
    context_.following.follow(pull_->number, pull_->base_branch);
    context_.following.approve(pull_->number, pull_->head_commit);
    follow_verification(context_, *pull_, Repeat::kAlways);
    return "";
  }

  std::string rerun() {
    if (pull_ && is_verified(context_, *pull_)) {
      follow_verification(context_, *pull_, Repeat::kAlways);
      return "";
    }
    const std::vector<Job> backports = jobs(JobKind::kBackport);
    for (const Job& job : backports) start_job(context_.database, job);
    return backports.empty() ? "There is nothing here to run again." : "";
  }

  JobContext& context_;
  const Job& job_;
  std::optional<PullRequest> pull_;  // Nothing for an issue.
};

void rerun_check(JobContext& context) {
  for (const Job& verify : store::list_jobs(
           context.database,
           {.repo = context.job.repo, .kind = JobKind::kVerify, .head = context.job.head})) {
    if (verify.pull_request == 0) {
      start_job(context.database, verify);
    } else if (const auto pull = context.forge.pull_request(verify.pull_request)) {
      follow_verification(context, *pull, Repeat::kAlways);
    }
  }
}

}  // namespace

JobState run_command(JobContext& context) {
  const Job& job = context.job;
  std::vector<std::string> replies;
  if (context.forge.permission(job.requested_by) < forge::Permission::kWrite) {
    replies.emplace_back("Only people with write permission can give commands.");
  } else if (job.pull_request == 0) {
    rerun_check(context);
  } else {
    const Commands commands = parse_commands(job.text);
    replies = commands.problems.empty() ? Obedience(context).obey(commands) : commands.problems;
  }
  tell(context.database, job,
       replies.empty()
           ? ""
           : fmt::format("To {}: {}", code_span(job.requested_by), join(replies, "\n\n")));
  return JobState::kDone;
}

}  // namespace regraft::service
