// What a change has become on a branch whose later commits worked on its lines.
#pragma once

#include <optional>

#include "git/picker.hpp"

namespace regraft::git {

// Where nothing of the change is left at `tip`: the first commit after it of which that is true.
[[nodiscard]] std::optional<Commit> find_remover(Picker& picker, const Commit& change,
                                                 const CommitId& tip);

// Stands for the pick with what was done to its lines up to `tip`, and without the rest of the
// branch. It ends in the tree of `tip`. Nothing where the branch only took the pick back.
[[nodiscard]] std::optional<Commit> as_reworked(Picker& picker, const Commit& pick,
                                                const CommitId& tip);

}  // namespace regraft::git
