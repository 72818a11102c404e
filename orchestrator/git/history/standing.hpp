// Whether the files of a tree hold a change.
#pragma once

#include "git/picker.hpp"

namespace regraft::git {

// Making the change again would do nothing.
[[nodiscard]] bool is_whole_in(Picker& picker, const Commit& change, const ObjectId& tree);
// Each of its edits is there as it was made. This runs no git, and follows no rename.
[[nodiscard]] bool is_plainly_in(Picker& picker, const Commit& change, const ObjectId& tree);
// Nothing is left of the change. One whose lines were edited is neither whole nor undone.
[[nodiscard]] bool is_undone_in(Picker& picker, const Commit& change, const ObjectId& tree);

}  // namespace regraft::git
