// Looking for a change's edits in the files of a tree, where merging cannot tell.
#pragma once

#include <string>
#include <vector>

#include "git/merge/line_diff.hpp"
#include "git/merge/patch.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {

// Empty unless it is a regular file.
[[nodiscard]] Object text_at_node(ObjectStore& objects, const Node& node);

// Whether `text` has this edit, which leads to `after`, at the same place: between the same lines,
// or beside lines that stand only once in either text.
[[nodiscard]] bool has_edit(std::string_view text, std::string_view before, std::string_view after,
                            const Hunk& hunk);

class Edits {
 public:
  Edits(ObjectStore& objects, const std::vector<FileChange>& changes);

  // False where there is none.
  [[nodiscard]] bool are_all_in(const ObjectId& tree) const;
  [[nodiscard]] bool is_any_in(const ObjectId& tree) const;
  // A commit led from `earlier` to `had`, which had the edits in some form. A file in which `tree`
  // lacks one of them, or has lost it rather than built on it, or empty.
  [[nodiscard]] std::string first_taken_back(const ObjectId& earlier, const ObjectId& had,
                                             const ObjectId& tree) const;

 private:
  struct File {
    FileChange change;
    Object before;
    Object after;
    std::vector<Hunk> hunks{};  // None unless both sides are text.
  };

  ObjectStore& objects_;
  std::vector<File> files_;
};

// Whether `copy` can be all of `patch` in other words: it touches each of its files, and there has
// a line of its own for each that it does not share.
[[nodiscard]] bool may_stand_for(const Patch& copy, const Patch& patch);
// Whether nothing is left in the tree of what the patch did to the files of `scope`.
[[nodiscard]] bool is_gone_from(ObjectStore& objects, const ObjectId& tree, const Patch& patch,
                                const Patch& scope);

}  // namespace regraft::git
