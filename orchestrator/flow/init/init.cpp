#include "flow/init/init.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/capture.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "config/starter/trunk.hpp"
#include "git/branches.hpp"
#include "git/remote_url.hpp"

namespace regraft::flow {
namespace {

namespace starter = config::starter;

constexpr std::size_t kReleaseBranchesNamed = 5;
constexpr std::size_t kMaxBuildFileBytes = std::size_t{64} << 20U;
constexpr std::size_t kUnusualTrunksTried = 20;

starter::Tree tracked_files(git::Repository& repository) {
  const std::optional<Path> work_tree = repository.work_tree();
  const std::string listing =
      repository.run(work_tree ? git::Args{"ls-files", "-z"}
                               : git::Args{"ls-tree", "-r", "-z", "--name-only", "HEAD"});
  std::vector<std::string> paths;
  for (const std::string_view path : split(listing, '\0')) {
    if (!path.empty()) paths.emplace_back(path);
  }
  // A sparse checkout lacks some of the files that it tracks.
  return {std::move(paths),
          [&repository, work_tree,
           head = repository.find_commit("HEAD")](const std::string& path) -> std::string {
            std::error_code ignored;
            if (work_tree && std::filesystem::is_regular_file(*work_tree / path, ignored)) {
              return read_file(*work_tree / path, kMaxBuildFileBytes);
            }
            return head ? repository.read_file(*head, path).value_or("") : "";
          }};
}

// The first Python on PATH that has pytest. A version manager's often hides the system's.
std::string python_with_pytest(const Cancel& cancel) {
  const std::string path = environment_variable("PATH").value_or("");
  for (const std::string name : {"python3", "python"}) {
    bool is_first = true;
    for (const std::string_view folder : split(path, ':')) {
      const Path program = Path(folder) / name;
      if (!program.is_absolute() || access(program.c_str(), X_OK) != 0) continue;
      const ProcessSpec probe{.argv = {program, "-c", "import pytest"}, .directory = "/"};
      if (capture(probe, {.timeout = std::chrono::minutes(1), .cancel = cancel}).ok()) {
        return is_first ? name : shell_quote(program.string());
      }
      is_first = false;
    }
  }
  return "python3";
}

// Those of this clone and of `origin`, each once.
std::vector<std::string> branch_names(git::Repository& repository, const std::string& order) {
  const std::string listing =
      repository.run({"for-each-ref", "--sort=" + order, "--format=%(refname)", "refs/heads",
                      "refs/remotes/origin"});
  std::vector<std::string> names;
  std::set<std::string> seen = {"HEAD"};
  for (std::string& name : starter::captures(listing, "^refs/(?:heads|remotes/origin)/(.+)$")) {
    if (seen.insert(name).second) names.push_back(std::move(name));
  }
  return names;
}

std::string find_likely_trunk(git::Repository& repository,
                              const std::vector<std::string>& releases) {
  using Standing = starter::TrunkCandidate::Standing;
  std::optional<git::Branch> release;
  // A shallow clone cannot tell what shares history.
  if (!releases.empty() && !repository.is_shallow()) {
    release = git::find_branch(repository, releases.front());
  }
  std::vector<starter::TrunkCandidate> candidates;
  const auto is_release = [&](const std::string& name) {
    return std::ranges::count(releases, name) > 0;
  };
  const auto consider = [&](const std::optional<std::string>& name, Standing standing) {
    const std::optional<git::Branch> branch =
        name ? git::find_branch(repository, *name) : std::nullopt;
    if (!branch || is_release(branch->name)) return;
    starter::TrunkCandidate candidate{branch->name, standing};
    if (release && !repository.merge_base(branch->commit, release->commit)) {
      candidate.lacks.reset();
    } else if (release) {
      candidate.lacks = parse_integer(trim(repository.run(
          {"rev-list", "--count", fmt::format("{}..{}", branch->commit, release->commit)})));
    }
    candidates.push_back(std::move(candidate));
  };
  consider(repository.symbolic_ref("refs/remotes/origin/HEAD"), Standing::kRemoteDefault);
  for (const char* name : {"main", "master", "trunk", "develop", "devel", "dev", "unstable"}) {
    consider(name, Standing::kUsualName);
  }
  consider(repository.symbolic_ref("HEAD"), Standing::kOther);
  std::vector<std::string> others = branch_names(repository, "-committerdate");
  std::erase_if(others, is_release);
  others.resize(std::min(others.size(), kUnusualTrunksTried));
  for (const std::string& name : others) {
    if (starter::choose_trunk(candidates).empty()) consider(name, Standing::kOther);
  }
  return starter::choose_trunk(candidates);
}

// As is a default branch that holds only a fork's CI scripts.
bool is_apart_from_head(git::Repository& repository, const std::string& trunk) {
  const std::optional<CommitId> head = repository.find_commit("HEAD");
  if (!head || trunk.empty() || repository.is_shallow()) return false;
  const std::optional<git::Branch> branch = git::find_branch(repository, trunk);
  return branch && !repository.merge_base(*head, branch->commit);
}

}  // namespace

starter::Survey survey_repository(git::Repository& repository, const Cancel& cancel) {
  const starter::Tree tree = tracked_files(repository);
  starter::Survey survey;
  survey.proposal =
      starter::propose(tree, tree.has({"**/*.py"}) ? python_with_pytest(cancel) : "python3");
  std::vector<std::string>& releases = survey.release_branches;
  releases = starter::release_branches(branch_names(repository, "-version:refname"));
  survey.trunk = find_likely_trunk(repository, releases);
  releases.resize(std::min(releases.size(), kReleaseBranchesNamed));
  if (is_apart_from_head(repository, survey.trunk)) {
    survey.proposal.recipe.notes.push_back(fmt::format(
        "These commands were read from a checkout that shares no history with trunk. Switch to {}, "
        "then run `regraft init --force`.",
        survey.trunk));
  }
  // The file will be committed, so it gets no token that the URL may hold.
  const std::string upstream = repository.remote_url("upstream").value_or("");
  survey.upstream = upstream.starts_with("http") ? git::without_credentials(upstream) : upstream;
  return survey;
}

Path project_file(git::Repository& repository, const Path& named) {
  if (!named.empty()) return named;
  const std::optional<Path>& work_tree = repository.work_tree();
  if (!work_tree) throw input_error("a bare repository has no place for the file: use --print");
  return *work_tree / config::kProjectFile;
}

void write_project(const Path& file, const std::string& text, bool replace) {
  if (!replace && std::filesystem::exists(file)) {
    throw input_error("{} exists: --try tries it, --print shows a new one, and --force replaces it",
                      file.string());
  }
  write_file(file, text);
}

}  // namespace regraft::flow
