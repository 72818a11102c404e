// The lines that a commit adds and removes, for telling whether two commits make one change.
#pragma once

#include <map>
#include <string>

#include "git/object_store.hpp"

namespace regraft::git {

// For each line, how many more times it is there afterwards. Never 0.
using LineBalance = std::map<std::string, int, std::less<>>;

struct Patch {
  // Equal for the same edits, in the same context, to the same paths. Unlike in git's patch id,
  // white space counts.
  std::string id;
  // By path. A file that is not text has its object's id for a line.
  std::map<std::string, LineBalance> files;
  std::size_t lines = 0;  // Added and removed.

  // Over all files, so that moving a file or a line counts for nothing.
  [[nodiscard]] LineBalance balance() const;
};

[[nodiscard]] Patch make_patch(ObjectStore& objects, const ObjectId& before_tree,
                               const ObjectId& after_tree);

}  // namespace regraft::git
