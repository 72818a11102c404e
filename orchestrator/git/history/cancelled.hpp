// The commits of one line of work that undo each other.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "git/history/history.hpp"
#include "git/picker.hpp"

namespace regraft::git {

enum class Undoing {
  kExact,   // No line is left of the two together.
  kMostly,  // The revert may have been adapted to what came between.
};

// For each of `commits` that is cancelled, the one that it reverts or that reverts it. A revert
// cancels only if all that it undoes is among them and `may_cancel`, and its diff bears that out.
// After a revert of the revert, the first commit stands.
[[nodiscard]] std::map<const Entry*, const Entry*> find_cancelled(
    Picker& picker, const std::vector<const Entry*>& commits, Undoing undoing,
    const std::function<bool(const Entry&)>& may_cancel = {});

}  // namespace regraft::git
