#include "flow/verify/lineage.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/project.hpp"

namespace regraft::flow {
namespace {

constexpr std::size_t kMaxAncestors = 500;
constexpr std::size_t kMaxPathsRead = 500;

// Whether this commit, which touches the change's paths, took the change out.
bool undoes(git::Repository& repository, const CommitId& id, const ChangeUnderTest& change) {
  const git::Commit commit = repository.commit(id);
  const std::string subject = to_lower(commit.subject());
  if (contains(subject, "revert") || contains(subject, "back out")) return true;
  if (commit.parents.empty() || !repository.find_commit(commit.parents.front())) return false;
  const std::vector<std::string> since =
      repository.changed_paths(commit.parents.front(), change.head);
  // Its parent had some file as head has it. A file that head deletes was once absent anyway.
  return std::ranges::any_of(change.paths, [&](const std::string& path) {
    return !std::ranges::binary_search(since, path) && repository.read_file(change.head, path);
  });
}

}  // namespace

std::vector<CommitId> history_commits(git::Repository& repository, const ChangeUnderTest& change) {
  std::vector<CommitId> commits = repository.ancestors(change.base, kMaxAncestors);
  const std::vector<std::string> paths(
      change.paths.begin(), change.paths.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                       change.paths.size(), kMaxPathsRead)));
  if (!paths.empty() && commits.size() > 1) {
    const std::vector<CommitId> touches =
        repository.rev_list({"--first-parent"}, {change.base, "^" + commits.back()}, paths);
    for (const CommitId& id : touches) {
      if (!undoes(repository, id, change)) continue;
      if (const auto at = std::ranges::find(commits, id); at != commits.end()) {
        commits.erase(at + 1, commits.end());
      }
      break;
    }
  }
  std::erase(commits, change.head);
  return commits;
}

triage::ChangedWords changed_words(git::Repository& repository, const ChangeUnderTest& change) {
  constexpr std::size_t kMaxFiles = 20'000;
  triage::ChangedWords words;
  if (change.paths.size() > kMaxFiles) return words;
  for (const std::string& path : change.paths) {
    if (path == config::kProjectFile) continue;
    words.add_file(path, repository.read_file(change.base, path),
                   repository.read_file(change.head, path));
  }
  return words;
}

}  // namespace regraft::flow
