#include "service/jobs/assign.hpp"

#include "base/markdown.hpp"
#include "policy/assignment.hpp"
#include "policy/finishing.hpp"
#include "service/jobs/backoff.hpp"

namespace regraft::service {
namespace {

bool is_writer(const std::string& login, forge::Forge& forge) {
  return policy::is_person(login) && login != forge.login() &&
         forge.permission(login) >= forge::Permission::kWrite;
}

policy::Assignment assignment_of(const forge::PullRequest& pull, bool with_reviews,
                                 forge::Forge& forge) {
  policy::Assignment has{pull.assignees.empty() ? "" : pull.assignees.front(),
                         pull.awaited_reviewers, pull.labels, pull.milestone};
  if (!with_reviews) return has;
  for (const Review& review : forge.reviews(pull.number)) {
    if (is_writer(review.author, forge)) has.reviewers.push_back(review.author);
  }
  return has;
}

}  // namespace

std::string author_of(forge::Number source, const std::string& requested_by, forge::Forge& forge) {
  const auto pull = source != 0 ? forge.pull_request(source) : std::nullopt;
  for (const std::string& login : {pull ? pull->author : "", requested_by}) {
    if (policy::is_person(login) && login != forge.login()) return login;
  }
  return "";
}

std::vector<std::string> assign_backport(const forge::PullRequest& pull, forge::Number source,
                                         const std::string& requested_by,
                                         const config::SiteRepo& repo, forge::Forge& forge) {
  const AssignmentRules& settings = repo.finishing.assignment;
  const bool asks_reviewers = settings.copy_reviewers || !settings.reviewers.empty();
  const bool needs_source = settings.assign_author || settings.copy_reviewers ||
                            settings.copy_milestone || !settings.copy_labels.empty();
  const auto original = needs_source && source != 0 ? forge.pull_request(source) : std::nullopt;
  policy::Assignment offered;
  if (original) offered = assignment_of(*original, settings.copy_reviewers, forge);
  // On the backport, these would ask for backports of it.
  std::erase_if(offered.labels, [&](const std::string& label) {
    return !config::targets_of_label(repo, label).empty();
  });
  offered.assignee.clear();
  // An outsider cannot be assigned, and could not push to its branch either.
  for (const std::string& login : {original ? original->author : "", requested_by}) {
    if (settings.assign_author && offered.assignee.empty() && is_writer(login, forge)) {
      offered.assignee = login;
    }
  }
  const policy::Assignment missing = policy::missing_assignment(
      settings, offered, assignment_of(pull, asks_reviewers, forge), pull.author);

  std::vector<std::string> refusals;
  const auto attempt = [&](bool is_needed, const std::string& what, const auto& step) {
    try {
      if (is_needed) step();
    } catch (const Error& error) {
      if (!is_refusal(error)) throw;
      refusals.push_back(fmt::format("The forge would not {}: {}", what, code_span(error.what())));
    }
  };
  attempt(!missing.assignee.empty(), "assign " + code_span(missing.assignee),
          [&] { forge.assign(pull.number, missing.assignee); });
  attempt(!missing.labels.empty(), "copy the labels",
          [&] { forge.add_labels(pull.number, missing.labels); });
  attempt(missing.milestone != 0, "set the milestone",
          [&] { forge.set_milestone(pull.number, missing.milestone); });
  for (const std::string& reviewer : missing.reviewers) {
    attempt(true, fmt::format("ask {} for a review", code_span(reviewer)),
            [&] { forge.request_review(pull.number, reviewer); });
  }
  return refusals;
}

}  // namespace regraft::service
