// The three-way merge of trees in this process. It opens only the folders that the change touches.
#pragma once

#include <optional>

#include "git/merge/attributes.hpp"
#include "git/object_store.hpp"

namespace regraft::git {

// Trees: the change leads from `base` to `theirs`, and is to be made to `ours`.
struct MergeSides {
  ObjectId base;
  ObjectId ours;
  ObjectId theirs;
};

// The merged tree, not yet kept. Nothing wherever git might look for a rename, report a conflict
// or use another driver: this never guesses.
[[nodiscard]] std::optional<ObjectId> quick_merge(ObjectStore& objects, Attributes& attributes,
                                                  const MergeSides& sides);

}  // namespace regraft::git
