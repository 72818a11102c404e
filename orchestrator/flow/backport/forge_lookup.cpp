#include "flow/backport/forge_lookup.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "flow/clone/clone.hpp"
#include "git/history/log.hpp"
#include "git/picker.hpp"

namespace regraft::flow {
namespace {

// A rebase keeps each commit's subject, and its date or its whole message.
bool is_rebase_of(const git::Commit& landed, const forge::PullCommit& written) {
  return landed.parents.size() == 1 &&
         landed.subject() == trim(first_line(trim(written.message))) &&
         (git::parse_identity(landed.author).time == written.authored_at ||
          trim(landed.message) == trim(written.message));
}

// One parent does not prove a squash: the commits before it may be the pull request's too.
std::vector<CommitId> rebased_run(const Clone& clone, const git::Commit& last,
                                  std::vector<forge::PullCommit> written) {
  git::Repository& repository = clone.repository;
  git::Picker picker(repository);
  std::erase_if(written, [](const forge::PullCommit& commit) { return commit.parents.size() > 1; });
  std::vector<CommitId> run;
  for (git::Commit commit = last; !written.empty();) {
    const auto duplicate =
        std::find_if(written.rbegin(), written.rend(),
                     [&](const auto& candidate) { return is_rebase_of(commit, candidate); });
    if (duplicate == written.rend()) break;
    written.erase(std::next(duplicate).base());
    run.insert(run.begin(), commit.id);
    static_cast<void>(picker.base_tree(commit));  // Deepens a shallow clone.
    commit = repository.commit(commit.parents.front());
  }
  if (run.empty()) return {last.id};
  if (!written.empty()) {
    clone.progress.warn(fmt::format(
        "the pull request has {} more than landed under their own names; they were squashed, or "
        "were already on trunk",
        count_of(written.size(), "commit")));
  }
  return run;
}

// Asks git, for a pull request whose commits the forge will not list. False where it cannot tell.
bool is_squash(const Clone& clone, const git::Commit& landed, const forge::PullRequest& pull,
               const std::string& remote) {
  git::Repository& repository = clone.repository;
  if (pull.head_commit.empty()) return false;
  if (!remote.empty() && !repository.find_commit(pull.head_commit)) {
    repository.fetch(remote, {fmt::format("refs/pull/{}/head", pull.number)});
  }
  if (!repository.find_commit(pull.head_commit)) return false;
  const auto written = git::read_log(repository, {pull.head_commit, "^" + landed.id});
  return !written.empty() && std::ranges::none_of(written, [&](const git::LoggedCommit& logged) {
    const git::Commit commit = repository.commit(logged.id);
    return is_rebase_of(landed,
                        {commit.id, commit.message, git::parse_identity(commit.author).time});
  });
}

}  // namespace

std::vector<CommitId> commits_merged_for(const Clone& clone, forge::Forge& forge,
                                         const forge::PullRequest& pull,
                                         const std::string& remote) {
  git::Repository& repository = clone.repository;
  const CommitId& id = pull.merge_commit;
  if (!repository.objects().is_id(id)) {
    throw input_error(
        "{}#{} is merged, but the forge does not say as which commit: name its commits",
        forge.name(), pull.number);
  }
  for (const std::string& wanted : {id.hex(), "refs/heads/" + git::as_ref_name(pull.base_branch)}) {
    if (remote.empty() || repository.find_commit(id)) break;
    try_fetch(clone, [&] { repository.fetch(remote, {wanted}); });
  }
  if (!repository.find_commit(id)) {
    throw external_error("{}#{} landed as {}, which cannot be fetched", forge.name(), pull.number,
                         id);
  }
  git::Commit last = repository.commit(id);
  if (last.parents.size() != 1) return {id};
  try {
    return rebased_run(clone, last, forge.commits_of(pull.number));
  } catch (const forge::TooManyCommits&) {
    if (!is_squash(clone, last, pull, remote)) throw;
    return {id};
  }
}

}  // namespace regraft::flow
