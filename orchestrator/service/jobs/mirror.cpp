#include "service/jobs/mirror.hpp"

#include "base/text.hpp"
#include "git/branches.hpp"
#include "git/repository.hpp"

namespace regraft::service {
namespace {

constexpr std::string_view kTrackingPrefix = "refs/remotes/origin/";
constexpr const char* kDefaultBranchRef = "refs/remotes/origin/HEAD";
constexpr const char* kServiceName = "Regraft";
constexpr const char* kServiceEmail = "regraft@localhost";

std::string pull_request_ref(forge::Number number) {
  return fmt::format("refs/regraft/pull/{}", number);
}

// A git that was killed leaves these, and every later one would refuse to work.
void remove_stale_locks(const Path& mirror) {
  std::vector<Path> locks;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           mirror / "refs", std::filesystem::directory_options::skip_permission_denied)) {
    if (entry.path().extension() == ".lock") locks.push_back(entry.path());
  }
  for (const char* name : {"config.lock", "HEAD.lock", "packed-refs.lock"})
    locks.push_back(mirror / name);
  for (const Path& lock : locks) std::filesystem::remove(lock);
}

std::optional<std::string> known_trunk(JobContext& context) {
  git::Repository& mirror = context.workspace.repository();
  const auto default_ref = mirror.symbolic_ref(kDefaultBranchRef);
  const auto tip = mirror.find_commit(kDefaultBranchRef);
  if (!default_ref || !tip) return std::nullopt;
  try {
    const auto project = context.workspace.project_at(*tip);
    if (project && !project->trunk.empty()) return project->trunk;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kInput) throw;
    context.workspace.progress().warn(error.what());  // Must not stop every other job.
  }
  return default_ref->substr(kTrackingPrefix.size());
}

}  // namespace

Path mirror_path(const Path& state_dir, const std::string& repo) {
  return state_dir / "mirrors" / (repo + ".git");
}

void prepare_mirror(const Path& path, const std::string& clone_url) {
  make_directories(path / "refs");
  remove_stale_locks(path);
  const Captured made =
      capture({.argv = {"git", "init", "--quiet", "--bare", "--template=", path}});
  if (!made.ok()) throw external_error("cannot create {}: {}", path.string(), trim(made.errors));
  const auto mirror = git::Repository::open(path);
  std::map<std::string, std::string> settings = {{"remote.origin.url", clone_url},
                                                 {"gc.autodetach", "false"},
                                                 {"http.lowspeedlimit", "1"},
                                                 {"http.lowspeedtime", "300"}};
  if (!mirror->setting("user.email")) {
    settings.insert({{"user.name", kServiceName}, {"user.email", kServiceEmail}});
  }
  for (const auto& [name, value] : settings) {
    if (mirror->setting(name) != value) mirror->run({"config", "--", name, value});
  }
}

std::optional<CommitId> fetch_tip(JobContext& context, const std::string& branch) {
  const auto fetched = git::fetch_branch(context.workspace.repository(), "origin", branch);
  if (!fetched) return std::nullopt;
  return fetched->commit;
}

void fetch_pull_request(JobContext& context, const forge::PullRequest& pull) {
  git::Repository& mirror = context.workspace.repository();
  const std::string ref = pull_request_ref(pull.number);
  if (mirror.find_commit(ref) == pull.head_commit) return;
  mirror.fetch("origin", {fmt::format("+refs/pull/{}/head:{}", pull.number, ref)});
  if (!mirror.find_commit(pull.head_commit)) {
    throw external_error("the forge does not yet serve {}, the head of #{}",
                         short_id(pull.head_commit), pull.number);
  }
}

void drop_pull_request(JobContext& context, forge::Number number) {
  context.workspace.repository().run({"update-ref", "-d", pull_request_ref(number)});
}

std::map<std::string, CommitId> remote_branches(JobContext& context) {
  constexpr std::string_view kHeads = "\trefs/heads/";
  const std::string listing =
      context.workspace.repository().run({"ls-remote", "--heads", "origin"});
  std::map<std::string, CommitId> branches;
  for (const std::string_view line : split_lines(listing)) {
    const std::size_t tab = line.find(kHeads);
    if (tab != std::string_view::npos)
      branches.emplace(line.substr(tab + kHeads.size()), line.substr(0, tab));
  }
  return branches;
}

std::string fetch_trunk(JobContext& context) {
  std::string default_branch = context.forge.repository().default_branch;
  if (!fetch_tip(context, default_branch)) return default_branch;  // An empty repository.
  context.workspace.repository().run(
      {"symbolic-ref", kDefaultBranchRef, fmt::format("{}{}", kTrackingPrefix, default_branch)});
  std::string trunk = known_trunk(context).value_or(default_branch);
  if (trunk != default_branch) static_cast<void>(fetch_tip(context, trunk));
  return trunk;
}

std::string trunk_name(JobContext& context) {
  if (auto trunk = known_trunk(context)) return *trunk;
  return fetch_trunk(context);
}

std::optional<config::Project> trusted_project(JobContext& context, const CommitId& commit) {
  if (auto project = context.workspace.project_at(commit)) return project;
  const auto tip = context.workspace.repository().find_commit(kDefaultBranchRef);
  return tip ? context.workspace.project_at(*tip) : std::nullopt;
}

bool has_project(JobContext& context, const CommitId& commit) {
  git::Repository& mirror = context.workspace.repository();
  if (mirror.read_file(commit, config::kProjectFile)) return true;
  fetch_trunk(context);
  const auto tip = mirror.find_commit(kDefaultBranchRef);
  return tip && mirror.read_file(*tip, config::kProjectFile);
}

std::optional<CommitId> merge_result(JobContext& context, const CommitId& base,
                                     const CommitId& head) {
  git::Repository& mirror = context.workspace.repository();
  if (mirror.is_ancestor(base, head)) return head;
  const Captured merged =
      mirror.try_run({"merge-tree", "--write-tree", "--no-messages", base, head});
  if (merged.exit.code == 1 && !merged.output.empty()) return std::nullopt;
  if (!merged.ok()) throw input_error("git cannot merge the pull request: {}", trim(merged.errors));
  const git::Commit tip = mirror.commit(head);
  const std::string date = fmt::format("@{} +0000", git::parse_identity(tip.committer).time);
  git::RunOptions options;
  for (const std::string role : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
    options.environment.insert(
        {{role + "NAME", kServiceName}, {role + "EMAIL", kServiceEmail}, {role + "DATE", date}});
  }
  const std::string message = fmt::format("{}\n\nMerges {} into {}.\n", tip.subject(), head, base);
  options.input = message;
  const std::string tree(first_line(merged.output));
  return CommitId(
      trim(mirror.run({"commit-tree", "--no-gpg-sign", "-p", base, "-p", head, tree}, options)));
}

}  // namespace regraft::service
