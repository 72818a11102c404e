#include "git/history/landed.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "git/range.hpp"

namespace regraft::git {

std::vector<LandedCommit> find_landings(Repository& repository,
                                        const std::vector<std::string>& revisions,
                                        std::int64_t number, const Wordings& wordings) {
  std::vector<LandedCommit> found;
  for (const LoggedCommit& commit :
       read_log(repository, revisions, {"--fixed-strings", fmt::format("--grep={}", number)})) {
    const std::optional<Landing> landing = landing_of(commit.message, wordings);
    if (!landing || landing->pull.number != number) continue;
    // A revert may quote the message that it undoes, trailer and all.
    const bool quotes = std::ranges::any_of(reverts_of(commit.message), [&](const Mention& undone) {
      return std::ranges::any_of(found, [&](const LandedCommit& earlier) {
        return undone.pull.number == number ||
               (!undone.commit.empty() && earlier.id.hex().starts_with(undone.commit));
      });
    });
    if (!quotes) found.push_back({commit.id, *landing});
  }
  return found;
}

std::vector<CommitId> commits_landed_by(Picker& picker, const CommitId& id) {
  Repository& repository = picker.repository();
  const Commit merge = repository.commit(id);
  if (merge.parents.size() < 2) return {id};
  ObjectId tree = picker.base_tree(merge);
  std::vector<CommitId> commits = commits_between(repository, merge.parents.front(), id);
  for (const CommitId& commit : commits) {
    const Merged merged = picker.apply(repository.commit(commit), tree);
    if (!merged.clean()) return {id};
    tree = merged.tree;
  }
  if (commits.empty() || tree != merge.tree) return {id};
  return commits;
}

}  // namespace regraft::git
