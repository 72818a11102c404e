// The three-way merge of trees in this process. It opens only the folders that the change touches.
#pragma once

#include <optional>
#include <vector>

#include "git/merge/attributes.hpp"
#include "git/object_store.hpp"
#include "model/backport.hpp"

namespace regraft::git {

// Trees: the change leads from `base` to `theirs`, and is to be made to `ours`.
struct MergeSides {
  ObjectId base;
  ObjectId ours;
  ObjectId theirs;
};

struct Merged {
  ObjectId tree;  // With conflicts, it holds their markers.
  std::vector<Conflict> conflicts{};
  bool is_verbatim = false;  // Its diff is known to be the change's own.

  [[nodiscard]] bool clean() const { return conflicts.empty(); }
};

// A clean merge, not yet kept. Nothing wherever git might look for a rename, report a conflict
// or use another driver: this never guesses.
[[nodiscard]] std::optional<Merged> quick_merge(ObjectStore& objects, Attributes& attributes,
                                                const MergeSides& sides);

}  // namespace regraft::git
