#include "service/workspace.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "flow/clone/name.hpp"
#include "forge/connect.hpp"
#include "git/exporter.hpp"
#include "store/runners.hpp"

namespace regraft::service {
namespace {

// Without `access`, git gets no token.
git::Credentials credentials_for(const WorkspaceOptions& options,
                                 std::optional<forge::GitAccess> access) {
  return [ask = options.git_credentials, unattended = options.unattended, access] {
    Environment environment = ask && access ? ask(*access) : Environment();
    if (unattended) environment["GIT_TERMINAL_PROMPT"] = "0";
    return environment;
  };
}

}  // namespace

Workspace::Workspace(WorkspaceOptions options, Progress& progress, Cancel cancel)
    : options_(std::move(options)),
      progress_(progress),
      cancel_(std::move(cancel)),
      repo_name_(options_.repo_name) {}

git::Repository& Workspace::repository() {
  if (!repository_) {
    repository_ = git::Repository::open(options_.directory, cancel_,
                                        credentials_for(options_, forge::GitAccess::kPush));
  }
  return *repository_;
}

git::Repository* Workspace::find_repository() {
  if (!repository_) {
    repository_ = git::Repository::find(options_.directory, cancel_,
                                        credentials_for(options_, forge::GitAccess::kPush));
  }
  return repository_.get();
}

void Workspace::move_to(const Path& directory) {
  options_.directory = directory;
  repository_.reset();
}

Path Workspace::state_dir() {
  if (!site().state_dir.empty()) return site().state_dir;
  return repository().common_dir() / "regraft";
}

Path Workspace::database_file() {
  return options_.database.empty() ? state_dir() / "regraft.db" : options_.database;
}

store::LazyDatabase& Workspace::lazy_database() {
  if (!database_) database_.emplace(database_file());
  return *database_;
}

const std::string& Workspace::repo_name() {
  if (!repo_name_.empty()) return repo_name_;
  if (git::Repository* found = find_repository()) {
    repo_name_ = flow::name_of_clone(*found, lazy_database());
  }
  if (repo_name_.empty()) repo_name_ = "default";
  return repo_name_;
}

flow::Clone Workspace::clone() {
  const auto connect = [this](const std::string& url, forge::UrlSource source) {
    return forge::connect_to_remote(url, source, site().repos, cancel_);
  };
  const auto tool_access = [this] {
    flow::ToolAccess access;
    const auto local = std::ranges::find_if(site().runners, &config::SiteRunner::is_local);
    if (local != site().runners.end()) {
      access = {local->sandbox.value_or(true), local->pass_env, local->sandbox_paths};
    }
    const std::string file = database_file();
    std::vector<Path> hidden = {options_.directory, state_dir(), site().file, file, file + "-wal"};
    for (const config::SiteRepo& repo : site().repos) hidden.emplace_back(repo.app_key_file);
    for (const Path& path : hidden) {
      if (!path.empty()) access.hidden_paths.push_back(std::filesystem::absolute(path));
    }
    return access;
  };
  return {repository(), repo_name(), progress_, options_.config, connect, tool_access};
}

std::unique_ptr<runner::RunnerSite> Workspace::runner_site() {
  const Path state = std::filesystem::absolute(state_dir());
  const std::string file = std::filesystem::absolute(database_file());
  // An outsider chooses the submodules' URLs, so nothing is fetched for one with our credentials.
  const auto open_objects = [state, options = options_, cancel = cancel_](bool trusted) {
    const auto exporter = std::make_shared<git::Exporter>(
        options.directory, state / (trusted ? "submodules" : "submodules-untrusted"),
        credentials_for(options,
                        trusted ? std::optional(forge::GitAccess::kCheckOut) : std::nullopt),
        cancel);
    return runner::ObjectReader(std::bind_front(&git::Exporter::read, exporter));
  };
  const git::Repository* repository = find_repository();
  const Path checkout = repository == nullptr ? Path() : repository->work_tree().value_or(Path());
  return std::make_unique<runner::RunnerSite>(
      runner::PoolOptions{.site = site(),
                          .state_dir = state,
                          .repository = repo_name(),
                          .unattended = options_.unattended,
                          .hidden_paths = {options_.directory, file, file + "-wal", file + "-shm"},
                          .user_checkout = checkout,
                          .open_objects = open_objects},
      std::make_unique<store::StoredRunners>(file), progress_, cancel_);
}

std::vector<runner::RunnerProbe> Workspace::probe_runners(const runner::ProbeRequest& request) {
  if (!site().state_dir.empty() || find_repository() != nullptr) {
    return runner::probe_runners(*runner_site(), request);
  }
  const TempDir state;
  WorkspaceOptions options = options_;
  options.site.state_dir = state.path();
  return runner::probe_runners(*Workspace(std::move(options), progress_, cancel_).runner_site(),
                               request);
}

}  // namespace regraft::service
