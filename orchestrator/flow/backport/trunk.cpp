#include "flow/backport/trunk.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/remote_url.hpp"

namespace regraft::flow {
namespace {

constexpr const char* kUpstreamRef = "refs/regraft/upstream";

// The work tree's, or in a bare repository that of the default branch.
config::Project standing_project(Workspace& workspace) {
  git::Repository& repository = workspace.repository();
  std::optional<config::Project> project = workspace.find_project();
  for (const char* name : {"refs/remotes/origin/HEAD", "HEAD"}) {
    if (project || repository.work_tree()) break;
    if (const auto commit = repository.find_commit(name)) project = workspace.project_at(*commit);
  }
  return project.value_or(config::Project{});
}

std::optional<git::Branch> find_or_fetch_branch(Workspace& workspace, const std::string& name) {
  git::Repository& repository = workspace.repository();
  if (auto branch = git::find_branch(repository, name)) return branch;
  if (const auto commit = repository.find_commit(name)) return git::Branch{name, *commit};
  const std::vector<git::Remote> remotes = repository.remotes();
  if (remotes.empty()) return std::nullopt;
  std::string remote = remotes.front().name;
  std::string branch = name;
  for (const git::Remote& other : remotes) {
    if (!name.starts_with(other.name + "/")) continue;
    remote = other.name;
    branch = name.substr(remote.size() + 1);
  }
  workspace.progress().step(fmt::format("Fetching {} from {}", branch, remote));
  try {
    return git::fetch_branch(repository, remote, branch);
  } catch (const Error& error) {
    throw Error(error.kind(),
                fmt::format("this clone has no branch '{}', and {}", name, error.what()));
  }
}

// A clone of one branch, as CI systems make, has to ask the remote.
std::optional<git::Branch> fetch_default_branch(Workspace& workspace, const std::string& remote) {
  constexpr std::string_view kPointer = "ref: refs/heads/";
  std::optional<git::Branch> found;
  try_fetch(workspace, [&] {
    const std::string reply = workspace.repository().run(
        {"ls-remote", "--symref", "--", remote, "HEAD"}, {.may_prompt = true});
    if (!reply.starts_with(kPointer)) return;
    const std::string name = reply.substr(kPointer.size(), reply.find('\t') - kPointer.size());
    found = find_or_fetch_branch(workspace, name);
  });
  return found;
}

std::optional<git::Branch> default_branch(Workspace& workspace) {
  git::Repository& repository = workspace.repository();
  const std::vector<git::Remote> remotes = repository.remotes();
  const std::string remote = remotes.empty() ? "origin" : remotes.front().name;
  const std::string tracking = "refs/remotes/" + remote + "/";
  std::vector<std::string> names = {"main", "master"};
  const auto pointer = repository.symbolic_ref(tracking + "HEAD");
  if (pointer && pointer->starts_with(tracking)) {
    names.insert(names.begin(), pointer->substr(tracking.size()));
  }
  for (const std::string& name : names) {
    if (auto branch = git::find_branch(repository, name)) return branch;
  }
  if (!repository.work_tree()) {
    if (auto branch =
            git::find_branch(repository, repository.symbolic_ref("HEAD").value_or("HEAD"))) {
      return branch;
    }
  }
  return remotes.empty() ? std::nullopt : fetch_default_branch(workspace, remote);
}

}  // namespace

git::Branch find_target(Workspace& workspace, const std::string& name) {
  if (auto branch = find_or_fetch_branch(workspace, name)) return std::move(*branch);
  throw input_error("unknown branch '{}': neither this repository nor its remote has it", name);
}

std::optional<git::Branch> find_trunk(Workspace& workspace, const std::string& named) {
  const std::string name = named.empty() ? standing_project(workspace).trunk : named;
  if (name.empty()) return default_branch(workspace);
  if (auto branch = find_or_fetch_branch(workspace, name)) return branch;
  throw input_error("unknown trunk '{}': neither this repository nor its remote has that branch",
                    name);
}

git::Branch require_trunk(Workspace& workspace, const std::string& named) {
  if (auto trunk = find_trunk(workspace, named)) return std::move(*trunk);
  throw input_error("cannot tell which branch is trunk: pass --from BRANCH, or set `trunk` in {}",
                    config::kProjectFile);
}

bool join_histories(Workspace& workspace, const git::Branch& trunk, const git::Branch& target) {
  git::Repository& repository = workspace.repository();
  bool shared = false;
  try_fetch(workspace, [&] { shared = git::share_history(repository, trunk, target); });
  if (shared || repository.is_shallow()) return shared;
  throw input_error("trunk '{}' shares no history with '{}': name the right one with --from BRANCH",
                    trunk.name, target.name);
}

std::optional<Upstream> find_upstream(Workspace& workspace) {
  git::Repository& repository = workspace.repository();
  std::string url = standing_project(workspace).upstream;
  if (url.empty()) url = repository.remote_url("upstream").value_or("");
  if (url.empty()) return std::nullopt;
  for (const git::Remote& remote : repository.remotes()) {
    if (remote.url == url || remote.name == url) return Upstream{remote.url, remote.name};
  }
  return Upstream{url};
}

git::Branch fetch_upstream(Workspace& workspace, const Upstream& upstream,
                           const std::string& trunk_name) {
  git::Repository& repository = workspace.repository();
  const std::string& from = upstream.remote.empty() ? upstream.url : upstream.remote;
  const std::string shown = git::without_credentials(from);
  workspace.progress().step("Fetching " + shown);
  const auto fetch = [&](const std::string& ref) {
    repository.fetch(from, {fmt::format("+{}:{}", ref, kUpstreamRef)}, {"--refmap="});
  };
  const bool fetched = try_fetch(workspace, [&] {
    try {
      fetch("refs/heads/" + git::as_ref_name(trunk_name));
    } catch (const Error& error) {
      if (!contains(error.what(), "couldn't find remote ref")) throw;
      fetch("HEAD");
    }
  });
  const std::optional<CommitId> commit = repository.find_commit(kUpstreamRef);
  if (!commit) throw external_error("cannot fetch the upstream, {}", shown);
  if (!fetched) workspace.progress().warn("using the upstream's trunk as it was last fetched");
  return {shown, *commit};
}

std::string own_hosted_name(Workspace& workspace) {
  const std::string& name = workspace.repo_name();
  return contains(name, "/") ? to_lower(name) : "";
}

std::vector<std::string> hosted_names(Workspace& workspace) {
  std::vector<std::string> names = {own_hosted_name(workspace)};
  for (const git::Remote& remote : workspace.repository().remotes()) {
    names.push_back(to_lower(git::hosted_name(remote.url)));
  }
  if (const auto upstream = find_upstream(workspace)) {
    names.push_back(to_lower(git::hosted_name(upstream->url)));
  }
  std::erase(names, "");
  return names;
}

bool try_fetch(Workspace& workspace, const std::function<void()>& fetch) {
  try {
    fetch();
    return true;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kExternal) throw;
    workspace.progress().warn(error.what());
    return false;
  }
}

}  // namespace regraft::flow
