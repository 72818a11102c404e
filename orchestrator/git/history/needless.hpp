// Telling a fix of code that a branch never had from one that merely conflicts with it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "git/history/history.hpp"
#include "git/picker.hpp"

namespace regraft::git {

struct NeedQuestion {
  std::vector<const Entry*> sources;
  CommitId branch;
  std::function<bool(const Entry&)> may_be_present;
  bool conflicts = false;  // Only then are the files read.
};

// A sentence that says why the branch probably needs none of the sources. Empty where it may need
// one: lines that trunk has only edited or moved can hold the same bug on the branch.
[[nodiscard]] std::string why_needless(const History& history, Picker& picker,
                                       const NeedQuestion& question);

}  // namespace regraft::git
