// Whether a change that was made still stands, by what the files hold and whatever messages say.
#pragma once

#include "git/picker.hpp"

namespace regraft::git {

// Making the change again would do nothing.
[[nodiscard]] bool is_whole_in(Picker& picker, const Commit& change, const ObjectId& tree);
// Each of its edits is there as it was made. This runs no git, and follows no rename.
[[nodiscard]] bool is_plainly_in(Picker& picker, const Commit& change, const ObjectId& tree);
// Nothing is left of the change. One whose lines were edited is neither whole nor undone.
[[nodiscard]] bool is_undone_in(Picker& picker, const Commit& change, const ObjectId& tree);

// Whether going from `before` to `after` removes the lines that the change added, if any, and does
// not just move them.
[[nodiscard]] bool takes_out(Picker& picker, const Commit& change, const ObjectId& before,
                             const ObjectId& after);

enum class Loss {
  kNone,      // It stands, or its lines were edited or moved.
  kReverted,  // A commit took it out, or a merge left it out.
  kAbsent,    // No commit did, as after a reset.
};

// What a branch has done since `base` to a change that it is thought to hold.
[[nodiscard]] Loss loss_since(Picker& picker, const Commit& change, const CommitId& base,
                              const CommitId& tip);

}  // namespace regraft::git
