#include "flow/workspace.hpp"

#include "base/error.hpp"
#include "config/table.hpp"
#include "git/remote_url.hpp"
#include "git/repository.hpp"
#include "store/open.hpp"

namespace regraft::flow {
namespace {

// The same for every work tree of a repository, and for a bare clone of it.
std::string folder_name(const git::Repository& repository) {
  const Path& folder = repository.common_dir();
  if (folder.filename() == ".git") return folder.parent_path().filename();
  return folder.extension() == ".git" ? folder.stem() : folder.filename();
}

config::Project project_in(const Path& file) {
  return config::parse_project(read_file(file, config::kMaxConfigBytes), file);
}

}  // namespace

Workspace::Workspace(WorkspaceOptions options, Progress& progress, Cancel cancel)
    : options_(std::move(options)),
      progress_(progress),
      cancel_(std::move(cancel)),
      repo_name_(options_.repo_name) {
  if (options_.unattended) options_.git_environment.emplace("GIT_TERMINAL_PROMPT", "0");
}

Workspace::~Workspace() = default;

git::Repository& Workspace::repository() {
  if (!repository_) {
    repository_ = git::Repository::open(options_.directory, cancel_, options_.git_environment);
  }
  return *repository_;
}

git::Repository* Workspace::find_repository() {
  if (!repository_) {
    repository_ = git::Repository::find(options_.directory, cancel_, options_.git_environment);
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

store::Database& Workspace::database() {
  if (!database_) database_ = std::make_unique<store::Database>(store::open(database_file()));
  return *database_;
}

const std::string& Workspace::repo_name() {
  if (!repo_name_.empty()) return repo_name_;
  if (git::Repository* found = find_repository()) {
    repo_name_ = git::hosted_name(found->remote_url("origin").value_or(""));
    if (repo_name_.empty()) repo_name_ = folder_name(*found);
  }
  if (repo_name_.empty()) repo_name_ = "default";
  return repo_name_;
}

std::optional<config::Project> Workspace::project_at(const CommitId& commit) {
  std::optional<std::string> bytes = repository().read_file(commit, config::kProjectFile);
  if (!bytes) return std::nullopt;
  return config::parse_project(std::move(*bytes),
                               fmt::format("{}:{}", short_id(commit), config::kProjectFile));
}

std::optional<config::Project> Workspace::find_project(const CommitId& commit) {
  if (!options_.config.empty()) return project_in(options_.config);
  if (!commit.empty()) {
    if (auto project = project_at(commit)) return project;
  }
  const git::Repository* found = find_repository();
  if (found == nullptr || !found->work_tree()) return std::nullopt;
  const Path file = *found->work_tree() / config::kProjectFile;
  if (!std::filesystem::exists(file)) return std::nullopt;
  return project_in(file);
}

}  // namespace regraft::flow
