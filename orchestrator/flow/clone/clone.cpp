#include "flow/clone/clone.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/project_file.hpp"
#include "git/remote_url.hpp"

namespace regraft::flow {
namespace {

constexpr const char* kUpstreamRef = "refs/regraft/upstream";

// The work tree's, or in a bare repository that of the default branch.
config::Project current_project(const Clone& clone) {
  git::Repository& repository = clone.repository;
  std::optional<config::Project> project = git::find_project(&clone.repository, clone.config_file);
  for (const char* name : {"refs/remotes/origin/HEAD", "HEAD"}) {
    if (project || repository.work_tree()) break;
    if (const auto commit = repository.find_commit(name))
      project = git::project_at(clone.repository, *commit);
  }
  return project.value_or(config::Project{});
}

std::optional<git::Branch> find_or_fetch_branch(const Clone& clone, const std::string& name) {
  git::Repository& repository = clone.repository;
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
  clone.progress.step(fmt::format("Fetching {} from {}", branch, remote));
  try {
    return git::fetch_branch(repository, remote, branch);
  } catch (const Error& error) {
    throw Error(error.kind(),
                fmt::format("this clone has no branch '{}', and {}", name, error.what()));
  }
}

// A clone of one branch, as CI systems make, has to ask the remote.
std::optional<git::Branch> fetch_default_branch(const Clone& clone, const std::string& remote) {
  constexpr std::string_view kPointer = "ref: refs/heads/";
  std::optional<git::Branch> found;
  try_fetch(clone, [&] {
    const std::string reply =
        clone.repository.run({"ls-remote", "--symref", "--", remote, "HEAD"}, {.may_prompt = true});
    if (!reply.starts_with(kPointer)) return;
    const std::string name = reply.substr(kPointer.size(), reply.find('\t') - kPointer.size());
    found = find_or_fetch_branch(clone, name);
  });
  return found;
}

std::optional<git::Branch> default_branch(const Clone& clone) {
  git::Repository& repository = clone.repository;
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
  return remotes.empty() ? std::nullopt : fetch_default_branch(clone, remote);
}

}  // namespace

git::Branch find_target(const Clone& clone, const std::string& name) {
  if (auto branch = find_or_fetch_branch(clone, name)) return std::move(*branch);
  throw input_error("unknown branch '{}': neither this repository nor its remote has it", name);
}

std::optional<git::Branch> find_trunk(const Clone& clone, const std::string& named) {
  const std::string name = named.empty() ? current_project(clone).trunk : named;
  if (name.empty()) return default_branch(clone);
  if (auto branch = find_or_fetch_branch(clone, name)) return branch;
  throw input_error("unknown trunk '{}': neither this repository nor its remote has that branch",
                    name);
}

git::Branch require_trunk(const Clone& clone, const std::string& named) {
  if (auto trunk = find_trunk(clone, named)) return std::move(*trunk);
  throw input_error("cannot tell which branch is trunk: pass --from BRANCH, or set `trunk` in {}",
                    config::kProjectFile);
}

bool require_shared_history(const Clone& clone, const git::Branch& trunk,
                            const git::Branch& target) {
  git::Repository& repository = clone.repository;
  bool shared = false;
  try_fetch(clone, [&] { shared = git::share_history(repository, trunk, target); });
  if (shared || repository.is_shallow()) return shared;
  throw input_error("trunk '{}' shares no history with '{}': name the right one with --from BRANCH",
                    trunk.name, target.name);
}

std::optional<Upstream> find_upstream(const Clone& clone) {
  git::Repository& repository = clone.repository;
  std::string url = current_project(clone).upstream;
  if (url.empty()) url = repository.remote_url("upstream").value_or("");
  if (url.empty()) return std::nullopt;
  for (const git::Remote& remote : repository.remotes()) {
    if (remote.url == url || remote.name == url) return Upstream{remote.url, remote.name};
  }
  return Upstream{url};
}

git::Branch fetch_upstream(const Clone& clone, const Upstream& upstream,
                           const std::string& trunk_name) {
  git::Repository& repository = clone.repository;
  const std::string& from = upstream.remote.empty() ? upstream.url : upstream.remote;
  const std::string shown = git::without_credentials(from);
  clone.progress.step("Fetching " + shown);
  const auto fetch = [&](const std::string& ref) {
    repository.fetch(from, {fmt::format("+{}:{}", ref, kUpstreamRef)}, {"--refmap="});
  };
  const bool fetched = try_fetch(clone, [&] {
    try {
      fetch("refs/heads/" + git::as_ref_name(trunk_name));
    } catch (const Error& error) {
      if (!contains(error.what(), "couldn't find remote ref")) throw;
      fetch("HEAD");
    }
  });
  const std::optional<CommitId> commit = repository.find_commit(kUpstreamRef);
  if (!commit) throw external_error("cannot fetch the upstream, {}", shown);
  if (!fetched) clone.progress.warn("using the upstream's trunk as it was last fetched");
  return {shown, *commit};
}

std::string own_hosted_name(const Clone& clone) {
  const std::string& name = clone.name;
  return contains(name, "/") ? to_lower(name) : "";
}

std::vector<std::string> hosted_names(const Clone& clone) {
  std::vector<std::string> names = {own_hosted_name(clone)};
  if (const auto remotes = clone.repository.remotes(); !remotes.empty()) {
    names.push_back(to_lower(git::hosted_name(remotes.front().url)));
  }
  if (const auto upstream = find_upstream(clone)) {
    names.push_back(to_lower(git::hosted_name(upstream->url)));
  }
  std::erase(names, "");
  return names;
}

git::Wordings project_wordings(const Clone& clone) {
  const config::Project project = current_project(clone);
  return {git::compile_wordings(project.landing_patterns),
          git::compile_wordings(project.origin_patterns)};
}

bool try_fetch(const Clone& clone, const std::function<void()>& fetch) {
  try {
    fetch();
    return true;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kExternal) throw;
    clone.progress.warn(error.what());
    return false;
  }
}

}  // namespace regraft::flow
