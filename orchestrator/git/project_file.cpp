#include "git/project_file.hpp"

#include <fmt/core.h>

#include "config/table.hpp"

namespace regraft::git {
namespace {

config::Project project_in(const Path& file) {
  return config::parse_project(read_file(file, config::kMaxConfigBytes), file);
}

}  // namespace

std::optional<config::Project> project_at(Repository& repository, const CommitId& commit) {
  std::optional<std::string> bytes = repository.read_file(commit, config::kProjectFile);
  if (!bytes) return std::nullopt;
  return config::parse_project(std::move(*bytes),
                               fmt::format("{}:{}", short_id(commit), config::kProjectFile));
}

std::optional<config::Project> find_project(Repository* repository, const Path& config_file,
                                            const CommitId& commit) {
  if (!config_file.empty()) return project_in(config_file);
  if (repository == nullptr) return std::nullopt;
  if (!commit.empty()) {
    if (auto project = project_at(*repository, commit)) return project;
  }
  const std::optional<Path>& work_tree = repository->work_tree();
  if (!work_tree || !std::filesystem::exists(*work_tree / config::kProjectFile))
    return std::nullopt;
  return project_in(*work_tree / config::kProjectFile);
}

}  // namespace regraft::git
