#include "git/branches.hpp"

#include <re2/re2.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::git {
namespace {

std::string tracking_ref(const std::string& remote, const std::string& name) {
  return fmt::format("refs/remotes/{}/{}", remote, name);
}

std::string_view without_prefix(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) ? text.substr(prefix.size()) : text;
}

// git cannot have a ref `a` beside `a/b`. Where the remote has the branch, such neighbours of its
// tracking ref are of branches that are gone. Returns whether there were any.
bool delete_refs_in_the_way(Repository& repository, const std::string& remote,
                            const std::string& name) {
  const std::string wanted = tracking_ref(remote, name);
  std::vector<std::string> stale;
  for (const auto& [ref, commit] :
       repository.refs({tracking_ref(remote, name.substr(0, name.find('/')))})) {
    if (wanted.starts_with(ref + "/") || ref.starts_with(wanted + "/")) stale.push_back(ref);
  }
  if (stale.empty() || !list_branches(repository, remote).contains(name)) return false;
  delete_refs(repository, stale);
  return true;
}

}  // namespace

std::map<std::string, CommitId> list_branches(Repository& repository, const std::string& remote) {
  constexpr std::string_view kHeads = "\trefs/heads/";
  const std::string listing =
      repository.run({"ls-remote", "--heads", "--", remote}, {.may_prompt = true});
  std::map<std::string, CommitId> branches;
  for (const std::string_view line : split_lines(listing)) {
    const std::size_t tab = line.find(kHeads);
    if (tab != std::string_view::npos)
      branches.emplace(line.substr(tab + kHeads.size()), line.substr(0, tab));
  }
  return branches;
}

void delete_refs(Repository& repository, const std::vector<std::string>& refs) {
  std::string commands;
  for (const std::string& ref : refs) commands += fmt::format("delete {}\n", ref);
  if (!refs.empty()) repository.run({"update-ref", "--stdin"}, {.input = commands});
}

std::optional<Branch> find_branch(Repository& repository, const std::string& name) {
  const std::string local_name(without_prefix(name, "refs/heads/"));
  const std::string_view remote_name = without_prefix(name, "refs/remotes/");
  if (as_ref_name(local_name) != local_name) return std::nullopt;
  const std::string local_ref = "refs/heads/" + local_name;

  // A mirror may have remote-tracking branches with no remote configured for them.
  std::vector<Remote> remotes = repository.remotes();
  const std::string usual = remotes.empty() ? "" : remotes.front().name;
  if (usual != "origin") remotes.push_back({"origin", ""});
  std::vector<std::pair<std::string, Branch>> tracking;
  std::vector<std::string> wanted = {local_ref};
  for (const Remote& remote : remotes) {
    const std::string bare(without_prefix(remote_name, remote.name + "/"));
    wanted.push_back(tracking_ref(remote.name, bare));
    tracking.emplace_back(wanted.back(), Branch{bare, {}, remote.url.empty() ? "" : remote.name});
  }

  const std::map<std::string, CommitId> refs = repository.refs(wanted);
  const auto local = refs.find(local_ref);
  for (auto& [ref, branch] : tracking) {
    const auto found = refs.find(ref);
    if (found == refs.end()) continue;
    branch.commit = found->second;
    if (local == refs.end()) return branch;
    // In a fork, `upstream` has a branch of the same name that is another line of work.
    if (branch.name == local_name && branch.remote == usual &&
        repository.is_ancestor(local->second, branch.commit)) {
      return branch;
    }
  }
  if (local == refs.end()) return std::nullopt;
  return Branch{local_name, local->second, usual};
}

std::optional<Branch> fetch_branch(Repository& repository, const std::string& remote,
                                   const std::string& name) {
  if (as_ref_name(name) != name) return std::nullopt;
  const std::string ref = tracking_ref(remote, name);
  const bool starts_shallow = repository.is_shallow() && !repository.find_commit(ref);
  try {
    repository.fetch(remote, {fmt::format("+refs/heads/{}:{}", name, ref)},
                     starts_shallow ? Args{"--depth=50"} : Args{});
  } catch (const Error& error) {
    if (contains(error.what(), "couldn't find remote ref")) return std::nullopt;
    if (!delete_refs_in_the_way(repository, remote, name)) throw;
    return fetch_branch(repository, remote, name);
  }
  return Branch{name, repository.resolve(ref), remote};
}

bool share_history(Repository& repository, const Branch& left, const Branch& right) {
  for (const char* more : {"--deepen=200", "--deepen=3000", "--unshallow"}) {
    if (repository.merge_base(left.commit, right.commit)) return true;
    for (const Branch& branch : {left, right}) {
      if (branch.remote.empty() || !repository.is_shallow()) continue;
      repository.fetch(branch.remote, {"refs/heads/" + branch.name}, {more, "--refmap="});
    }
  }
  return repository.merge_base(left.commit, right.commit).has_value();
}

bool is_checked_out(Repository& repository, const std::string& branch) {
  return contains(repository.run({"worktree", "list", "--porcelain"}),
                  fmt::format("\nbranch refs/heads/{}\n", branch));
}

std::string as_ref_name(std::string_view text) {
  static const RE2 kForbidden(R"([\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|/\.|^[./]|[./]$|\.lock(/|$))",
                              RE2::Latin1);
  std::string name(text);
  RE2::GlobalReplace(&name, kForbidden, "-");
  return name;
}

}  // namespace regraft::git
