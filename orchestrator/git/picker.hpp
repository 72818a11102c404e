// Applying a commit's change to a tree, with git's result. No work tree or reference is touched.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "git/merge/git_merge.hpp"
#include "git/merge/patch.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {

// Stands for the change that leads from a commit to a tree.
[[nodiscard]] Commit change_between(const CommitId& from, const ObjectId& to);

// A merge commit's change is what it brought to its first parent; a root commit's is all it holds.
// Trees that come out are in the repository's ObjectStore, and not yet kept.
class Picker {
 public:
  explicit Picker(Repository& repository) : repository_(repository), attributes_(repository) {}

  [[nodiscard]] Repository& repository() { return repository_; }

  [[nodiscard]] Merged apply(const Commit& source, const ObjectId& onto);
  // By git, with each conflicting file's three versions.
  [[nodiscard]] StagedMerge apply_with_stages(const Commit& source, const ObjectId& onto) {
    return merge_with_stages(repository_, attributes_, {base_tree(source), onto, source.tree});
  }
  // Nothing where `apply` would have to run git.
  [[nodiscard]] std::optional<Merged> apply_quickly(const Commit& source, const ObjectId& onto);
  // How a clean result's diff is not the source's.
  [[nodiscard]] std::vector<std::string> warnings(const Commit& source, const ObjectId& onto,
                                                  const Merged& merged);

  // The tree that the change starts from. A shallow clone fetches the parent if it must.
  [[nodiscard]] ObjectId base_tree(const Commit& source);
  [[nodiscard]] std::vector<FileChange> changes(const Commit& source);
  [[nodiscard]] Patch patch(const Commit& source);

 private:
  Repository& repository_;
  Attributes attributes_;
};

}  // namespace regraft::git
