#include "service/wording.hpp"

#include <algorithm>

#include "git/project_file.hpp"
#include "service/commands.hpp"
#include "service/jobs/mirror.hpp"
#include "service/log.hpp"

namespace regraft::service {
namespace {

std::optional<config::Project> mirrored_project(const Path& mirror, std::string branch) {
  constexpr std::string_view kHeads = "refs/heads/";
  if (branch.starts_with(kHeads)) branch.erase(0, kHeads.size());
  const auto repository = git::Repository::open(mirror);
  for (const std::string& name : {is_branch_name(branch) ? branch : "HEAD", std::string("HEAD")}) {
    const auto tip = repository->find_commit("refs/remotes/origin/" + name);
    if (auto project = tip ? git::project_at(*repository, *tip) : std::nullopt) return project;
  }
  return std::nullopt;
}

}  // namespace

WordingSource wording_source(Workspace& started_in, const Path& state_dir) {
  return [options = started_in.options(), own_name = started_in.repo_name(), state_dir](
             const std::string& repo, const std::string& branch) {
    std::optional<config::Project> project;
    try {
      if (std::ranges::count(options.site.repos, repo, &config::SiteRepo::name) > 0) {
        project = mirrored_project(mirror_path(state_dir, repo), branch);
      } else if (repo == own_name) {
        project = git::find_project(git::Repository::find(options.directory).get(), options.config);
      }
    } catch (const Error& error) {  // A mistake in the configuration must not lose the report.
      if (error.kind() != Error::Kind::kInput) throw;
      log(Level::kWarning, "wording_not_read", {{"repo", repo}, {"error", error.what()}});
    }
    return project ? project->wording : std::vector<WordingRule>();
  };
}

}  // namespace regraft::service
