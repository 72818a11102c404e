#include "flow/backport/publish.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"
#include "flow/backport/branch.hpp"
#include "git/branches.hpp"
#include "git/repository.hpp"
#include "report/forge_text.hpp"
#include "report/verification.hpp"
#include "store/backports.hpp"
#include "store/publications.hpp"

namespace regraft::flow {
namespace {

constexpr const char* kPushRemote = "origin";

CommitId fetch_target(git::Repository& repository, const std::string& branch) {
  const auto fetched = git::fetch_branch(repository, kPushRemote, branch);
  if (!fetched) throw input_error("origin has no branch '{}' to open a pull request into", branch);
  return fetched->commit;
}

// The lease makes the push fail if the branch is no longer at `expected`; empty means absent.
void push_with_lease(git::Repository& repository, const Backport& backport,
                     const CommitId& expected) {
  static const RE2 kFinal(
      R"(refusing to allow|hook declined|protected branch|declined due to repository rule|)"
      R"(Permission to \S+ denied|returned error: 403)");
  const std::string ref = "refs/heads/" + backport.branch;
  try {
    repository.push(kPushRemote, {backport.commit + ":" + ref},
                    {fmt::format("--force-with-lease={}:{}", ref, expected)});
  } catch (const Error& error) {
    const std::string said = error.what();
    if (!RE2::PartialMatch(said, kFinal)) throw;
    if (!contains(said, "create or update workflow")) throw PushRefused(said);
    throw PushRefused(fmt::format(
        "GitHub refused the push because the credentials lack the `workflows` permission (a "
        "classic token's `workflow` scope). It asks for that whenever a new branch's workflow "
        "files differ from the default branch's, even if the change touches none. {}",
        said));
  }
}

// False where somebody else's commits are in the way.
bool push_backport(git::Repository& repository, store::Database& database, const std::string& repo,
                   const Backport& backport) {
  const auto remote = git::fetch_branch(repository, kPushRemote, backport.branch);
  const CommitId tip = remote ? remote->commit : CommitId();
  if (tip == backport.commit) return true;
  if (remote && !store::was_pushed(database, repo, backport.branch, tip) &&
      !repository.is_ancestor(tip, backport.commit)) {
    return false;
  }
  store::record_push(database, repo, backport.branch, backport.commit);
  try {
    push_with_lease(repository, backport, tip);
  } catch (const PushRefused&) {
    store::forget_push(database, repo, backport.branch, backport.commit);
    throw;
  }
  return true;
}

forge::PullRequest open_pull_request(forge::Forge& forge, const config::PullRequestStyle& style,
                                     const Backport& backport, const std::string& requested_by) {
  if (auto open = forge.find_open_pull_request(backport.branch, backport.onto)) return *open;
  std::optional<forge::PullRequest> source;
  if (backport.change.pull_request != 0 && backport.change.pull_request_repo.empty()) {
    source = forge.pull_request(backport.change.pull_request);
  }
  try {
    return forge.create_pull_request(
        report::describe_pull_request(style, backport, source, requested_by));
  } catch (const Error&) {
    // The forge may have stored it before the connection broke, or somebody was quicker.
    if (auto open = forge.find_open_pull_request(backport.branch, backport.onto)) return *open;
    throw;
  }
}

void label_pull_request(Progress& progress, forge::Forge& forge, const forge::PullRequest& pull,
                        std::vector<std::string> labels) {
  std::erase_if(
      labels, [&](const std::string& label) { return std::ranges::count(pull.labels, label) > 0; });
  try {
    if (!labels.empty()) forge.add_labels(pull.number, labels);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kInput) throw;
    progress.warn(fmt::format("#{} is not labelled: {}", pull.number, error.what()));
  }
}

// Anybody can copy our marker, so the author must be us too.
std::optional<forge::Comment> find_own_comment(forge::Forge& forge, forge::Number number,
                                               const std::string& marker) {
  for (forge::Comment& comment : forge.comments(number)) {
    if (comment.body.starts_with(marker) && comment.author == forge.login())
      return std::move(comment);
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> fetch_targets(git::Repository& repository,
                                       const std::vector<std::string>& targets) {
  const std::string prefix = std::string(kPushRemote) + "/";
  std::vector<std::string> names;
  for (const std::string& target : targets) {
    const std::string branch = target.substr(target.starts_with(prefix) ? prefix.size() : 0);
    fetch_target(repository, branch);
    names.push_back(prefix + branch);
  }
  return names;
}

Publication publish(const Clone& clone, store::Database& database, const Destination& to,
                    const Backport& backport) {
  if (!clone.repository.is_ancestor(backport.base, fetch_target(clone.repository, backport.onto))) {
    throw input_error("it starts from commits that origin's {} lacks: push those first",
                      backport.onto);
  }
  clone.progress.step("Pushing " + backport.branch);
  const bool holds_pick = push_backport(clone.repository, database, to.forge.name(), backport);
  if (holds_pick && backport.is_batch()) {
    note_on_origin(clone.repository, backport.branch, backport.commit);
  }
  clone.progress.step("Opening the pull request into " + backport.onto);
  const forge::PullRequest pull = open_pull_request(to.forge, to.style, backport, to.requested_by);
  // It may be another database's batch of this name, which is not ours to close or to vouch for.
  if (!holds_pick && backport.is_batch()) return {pull.number, pull.url, false};
  store::record_publication(database, to.forge.name(), backport.id, pull.number);
  store::set_backport_url(database, backport.id, pull.url);
  label_pull_request(clone.progress, to.forge, pull, to.style.labels);
  // It was opened for an earlier pick.
  if (const std::string notice = report::adaptation_notice(backport);
      holds_pick && !contains(pull.body, trim(notice))) {
    post_comment(to.forge, pull.number, "adapted", notice);
  }
  return {pull.number, pull.url, holds_pick};
}

void close_publication(const Clone& clone, store::Database& database, forge::Forge& forge,
                       const Backport& backport) {
  const auto stored =
      store::find_backport(database, clone.name, backport.change.key, backport.onto);
  if (!stored || stored->pull_request == 0) return;
  const auto pull = forge.pull_request(stored->pull_request);
  if (!pull || pull->state != forge::PullRequest::State::kOpen) return;
  clone.progress.step(fmt::format("Closing #{}", pull->number));
  forge.close_pull_request(pull->number);
}

void publish_verdict(forge::Forge& forge, Progress& progress, forge::Number number,
                     const CommitId& head, const Verification& verification) {
  // A required check must not turn green on some of the tests.
  if (verification.header.narrowed) {
    progress.warn("the run was narrowed, so it sets no status");
  } else {
    for (const CommitStatus& status :
         report::statuses_of(verification, report::kPullRequestContext, "")) {
      forge.set_status(head, status);
    }
  }
  post_comment(forge, number, "", report::verification_markdown(verification));
}

void post_comment(forge::Forge& forge, forge::Number number, const std::string& name,
                  const std::string& markdown) {
  const std::string marker = report::comment_marker(name);
  const std::string body = fmt::format("{}\n{}", marker, trim(markdown));
  const auto own = find_own_comment(forge, number, marker);
  if (own && (own->body == body || forge.edit_comment(own->id, body))) return;
  try {
    static_cast<void>(forge.create_comment(number, body));
  } catch (const Error&) {
    if (!find_own_comment(forge, number, marker)) throw;
  }
}

}  // namespace regraft::flow
