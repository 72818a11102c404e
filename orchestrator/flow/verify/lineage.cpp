#include "flow/verify/lineage.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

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

template <class Visit>
void for_each_word(std::string_view text, Visit visit) {
  const auto is_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
  };
  for (auto end = text.begin(); end != text.end();) {
    const auto start = std::find_if(end, text.end(), is_word);
    end = std::find_if_not(start, text.end(), is_word);
    if (start != end) visit(std::string(start, end));
  }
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

RemovedNames::RemovedNames(git::Repository& repository, const ChangeUnderTest& change) {
  if (change.paths.size() > kMaxPathsRead) return;
  for (const std::string& path : change.paths) {
    const auto add = [&](std::string word) { words_.insert(std::move(word)); };
    for_each_word(repository.read_file(change.base, path).value_or(""), add);
  }
  for (const std::string& path : change.paths) {
    const auto drop = [&](const std::string& word) { words_.erase(word); };
    for_each_word(repository.read_file(change.head, path).value_or(""), drop);
  }
}

bool RemovedNames::covers(std::string_view test) const {
  std::string name;  // The last word that is neither a parameter nor its number.
  for_each_word(test.substr(0, test.find('[')), [&](std::string word) {
    if (!parse_integer(word)) name = std::move(word);
  });
  return words_.contains(name);
}

}  // namespace regraft::flow
