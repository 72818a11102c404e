#include "git/history/log.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace regraft::git {

std::vector<LoggedCommit> read_log(Repository& repository,
                                   const std::vector<std::string>& revisions, const Args& options) {
  // Unlike `git log`, rev-list prints the same whatever the user has configured.
  Args args = {"rev-list",         "--date-order",       "--reverse",
               "--encoding=UTF-8", "--no-commit-header", "--format=%x00%H %P%n%B"};
  args.insert(args.end(), options.begin(), options.end());
  args.insert(args.end(), {"--stdin", "--"});
  const std::string request = join(revisions, "\n") + "\n";
  const std::string listing = repository.run(args, {.input = request});

  std::vector<LoggedCommit> commits;
  for (const std::string_view record : split(listing, '\0')) {
    const std::size_t end = record.find('\n');
    if (end == std::string_view::npos) continue;
    const auto ids = split_words(record.substr(0, end));
    commits.push_back(
        {CommitId(ids.at(0)), {ids.begin() + 1, ids.end()}, std::string(record.substr(end + 1))});
  }
  return commits;
}

std::map<CommitId, std::vector<std::string>> read_changed_paths(
    Repository& repository, const std::vector<CommitId>& commits) {
  const std::string request = join({commits.begin(), commits.end()}, "\n") + "\n";
  const std::string listing =
      repository.run({"diff-tree", "--stdin", "-r", "-z", "--raw", "--no-renames", "--root",
                      "--diff-merges=first-parent"},
                     {.input = request});
  // A commit's id, then for each file its modes and ids after a colon, and its path.
  const std::vector<std::string_view> fields = split(listing, '\0');
  std::map<CommitId, std::vector<std::string>> paths;
  std::string_view commit;
  for (std::size_t at = 0; at + 1 < fields.size(); ++at) {
    if (fields[at].starts_with(':')) {
      paths[CommitId(commit)].emplace_back(fields[++at]);
    } else {
      commit = fields[at];
    }
  }
  for (auto& [id, names] : paths) std::ranges::sort(names);
  return paths;
}

std::optional<CommitId> common_ancestor(Repository& repository,
                                        const std::vector<CommitId>& commits) {
  Args args = {"merge-base", "--octopus"};
  args.insert(args.end(), commits.begin(), commits.end());
  const Captured reply = repository.try_run(args);
  if (!reply.ok()) return std::nullopt;
  return CommitId(trim(first_line(reply.output)));
}

}  // namespace regraft::git
