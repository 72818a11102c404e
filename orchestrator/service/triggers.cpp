#include "service/triggers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/forge_text.hpp"

namespace regraft::service {
namespace {

using store::Job;
using store::JobKind;

constexpr std::string_view kWithPrerequisites = "--with-prerequisites";
constexpr std::string_view kWithFollowUps = "--with-follow-ups";
constexpr std::size_t kMaxCommentBytes = std::size_t{256} << 10U;  // GitHub's own limit.

std::optional<Job> job_for_rerun_button(const store::Delivery& delivery,
                                        const RerunRequested& rerun) {
  if (!rerun.check.empty() && !rerun.check.starts_with(report::kPullRequestContext))
    return std::nullopt;
  return Job{.repo = delivery.repo,
             .kind = JobKind::kCommand,
             .key = "delivery " + delivery.guid,
             .summary = "Rerun a check",
             .requested_by = rerun.user,
             .head = rerun.commit};
}

}  // namespace

std::optional<Job> job_for_event(const store::Delivery& delivery, const ForgeEvent& event) {
  if (const auto* push = std::get_if<BranchPushed>(&event))
    return branch_job(delivery.repo, push->branch);
  if (const auto* pull = std::get_if<PullRequestChanged>(&event))
    return pull_request_job(delivery.repo, pull->number);
  if (const auto* comment = std::get_if<CommentPosted>(&event)) {
    return job_for_comment(delivery.repo,
                           {comment->id, comment->number, comment->author, comment->body});
  }
  if (const auto* rerun = std::get_if<RerunRequested>(&event))
    return job_for_rerun_button(delivery, *rerun);
  return std::nullopt;
}

std::optional<Job> job_for_comment(const std::string& repo, const forge::Comment& comment) {
  if (comment.id <= 0 || comment.number <= 0 || comment.body.size() > kMaxCommentBytes ||
      parse_commands(comment.body).empty()) {
    return std::nullopt;
  }
  return Job{.repo = repo,
             .kind = JobKind::kCommand,
             .key = std::to_string(comment.id),
             .summary = fmt::format("Obey a comment on #{}", comment.number),
             .requested_by = comment.author,
             .pull_request = comment.number,
             .text = comment.body};
}

Job catch_up_job(const std::string& repo) {
  return {.repo = repo, .kind = JobKind::kCatchUp, .summary = "Ask the forge what was missed"};
}

Job branch_job(const std::string& repo, const std::string& branch) {
  return {.repo = repo,
          .kind = JobKind::kBranch,
          .key = branch,
          .summary = "Look at " + branch,
          .branch = branch};
}

Job pull_request_job(const std::string& repo, forge::Number number) {
  return {.repo = repo,
          .kind = JobKind::kPullRequest,
          .key = std::to_string(number),
          .summary = fmt::format("Look at #{}", number),
          .pull_request = number};
}

Job backport_job(const std::string& repo, BackportOrder order, forge::Number asked_on,
                 const std::string& requested_by) {
  if (order.changes.empty()) order.changes = {fmt::format("#{}", asked_on)};
  std::ranges::sort(order.changes);  // They are picked in the order of their ancestry.
  std::string text = join(order.changes, " ");
  const std::string key = order.target + " " + text;
  const std::string what =
      order.changes.size() == 1 ? text : count_of(order.changes.size(), "change");
  if (order.with_prerequisites) text += fmt::format(" {}", kWithPrerequisites);
  if (order.with_follow_ups) text += fmt::format(" {}", kWithFollowUps);
  return {.repo = repo,
          .kind = JobKind::kBackport,
          .key = key,
          .summary = fmt::format("Backport {} to {}", what, order.target),
          .requested_by = requested_by,
          .pull_request = asked_on,
          .branch = order.target,
          .text = text};
}

BackportOrder order_of(const Job& backport) {
  BackportOrder order{backport.branch};
  for (const std::string_view word : split_words(backport.text)) {
    order.with_prerequisites |= word == kWithPrerequisites;
    order.with_follow_ups |= word == kWithFollowUps;
    if (!word.starts_with('-')) order.changes.emplace_back(word);
  }
  return order;
}

bool is_trusted(const forge::PullRequest& pull, const std::string& repo, forge::Permission author) {
  const std::string source = to_lower(pull.head_repo);
  return author >= forge::Permission::kWrite &&
         (source == to_lower(repo) || source.starts_with(to_lower(pull.author) + "/"));
}

}  // namespace regraft::service
