#include "flow/backport/branch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "git/branches.hpp"
#include "store/publications.hpp"

namespace regraft::flow {
namespace {

// The last commit that Regraft made for each branch. Anywhere else, a person has worked on it.
constexpr std::string_view kMadeRefs = "refs/regraft/made/";
// The last commit of each batch's branch that `origin` is known to have had.
constexpr std::string_view kSeenRefs = "refs/regraft/seen/";

}  // namespace

FileLock lock_branches(git::Repository& repository) {
  return FileLock::acquire(repository.common_dir() / "regraft/branches.lock");
}

BranchState state_of_branch(git::Repository& repository, const Backport& backport) {
  std::string name =
      fmt::format("backport/{}/{}", git::as_ref_name(backport.onto), backport.change.key);
  const auto refs =
      repository.refs({"refs/heads/backport", "refs/heads/backport-*", std::string(kMadeRefs)});
  // git cannot have a branch `a` beside a branch `a/b`.
  const std::string full = "refs/heads/" + name;
  if (std::ranges::any_of(refs, [&](const auto& ref) {
        return full.starts_with(ref.first + "/") || ref.first.starts_with(full + "/");
      })) {
    name = replace_all(name, "/", "-");
  }
  const auto tip = refs.find("refs/heads/" + name);
  if (tip == refs.end()) return {name};
  const auto made = refs.find(std::string(kMadeRefs) + name);
  return {name, tip->second, made == refs.end() ? CommitId() : made->second};
}

std::optional<std::vector<git::Commit>> own_commits(git::Repository& repository,
                                                    const BranchState& branch) {
  std::vector<git::Commit> own;
  if (branch.untouched()) return own;
  if (branch.made.empty() || !repository.is_ancestor(branch.made, branch.tip)) return std::nullopt;
  for (const CommitId& id : repository.rev_list({"--reverse"}, {branch.tip, "^" + branch.made})) {
    own.push_back(repository.commit(id));
    if (own.back().parents.size() != 1) return std::nullopt;
  }
  return own;
}

std::string move_branch(const BranchState& branch, const Backport& backport, const CommitId& made) {
  return (branch.tip.empty()
              ? fmt::format("create refs/heads/{} {}\n", branch.name, backport.commit)
              : fmt::format("update refs/heads/{} {} {}\n", branch.name, backport.commit,
                            branch.tip)) +
         fmt::format("update {}{} {}\n", kMadeRefs, branch.name, made);
}

std::string remove_branch(git::Repository& repository, const Backport& backport) {
  const BranchState branch = state_of_branch(repository, backport);
  if (branch.tip.empty()) return "";
  if (!branch.untouched())
    return branch.name + " holds commits that Regraft did not make, so it stays, with its picks";
  if (git::is_checked_out(repository, branch.name))
    return branch.name + " is checked out, so it stays";
  git::delete_refs(repository, {"refs/heads/" + branch.name, std::string(kMadeRefs) + branch.name,
                                std::string(kSeenRefs) + branch.name});
  return fmt::format("{} is deleted; it was at {}", branch.name, short_id(branch.tip));
}

void note_on_origin(git::Repository& repository, const std::string& branch,
                    const CommitId& commit) {
  repository.run({"update-ref", std::string(kSeenRefs) + branch, commit});
}

void follow_pushes(git::Repository& repository, store::Database& database, const std::string& repo,
                   const Backport& batch) {
  const FileLock lock = lock_branches(repository);
  const BranchState local = state_of_branch(repository, batch);
  if (local.tip.empty() || !store::was_pushed(database, repo, local.name, local.tip)) return;
  const std::optional<git::Branch> remote = git::fetch_branch(repository, "origin", local.name);
  if (!remote || remote->commit == local.tip || git::is_checked_out(repository, local.name)) return;
  // After a push that failed, origin lacks commits that nobody has taken off.
  const bool loses_nothing =
      repository.find_commit(std::string(kSeenRefs) + local.name) == local.tip ||
      repository.is_ancestor(local.tip, remote->commit);
  if (!loses_nothing || !own_commits(repository, {local.name, remote->commit, local.made})) return;
  repository.run({"update-ref", "refs/heads/" + local.name, remote->commit, local.tip});
  store::record_push(database, repo, local.name, remote->commit);  // So it may be replaced.
  note_on_origin(repository, local.name, remote->commit);
}

}  // namespace regraft::flow
