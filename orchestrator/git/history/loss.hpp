// Whether a branch has taken out a change that it had, whatever its messages say.
#pragma once

#include "git/picker.hpp"

namespace regraft::git {

enum class Loss {
  kNone,      // It stands, or its lines were edited or moved, or deleted by a pick from trunk.
  kReverted,  // A commit took it out, or a merge left it out.
  kAbsent,    // No commit did, as after a reset.
};

struct LossRange {
  CommitId tip;
  CommitId base;   // Only commits since this one can have taken the change out.
  CommitId trunk;  // One of trunk's. The commits that it lacks are the branch's own.
};

[[nodiscard]] Loss find_loss(Picker& picker, const Commit& change, const LossRange& range);

}  // namespace regraft::git
