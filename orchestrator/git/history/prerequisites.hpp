// The commits that a conflicting change needs first, found by applying them.
#pragma once

#include <functional>
#include <vector>

#include "git/history/history.hpp"
#include "git/picker.hpp"

namespace regraft::git {

struct PrerequisiteQuestion {
  std::vector<const Entry*> sources;  // What must apply.
  CommitId onto;
  Duration budget;
  std::function<bool(const Entry&)> is_present;  // Such a commit is never proposed.
};

struct PrerequisiteAnswer {
  // Oldest first. With them the sources apply, and without any one of them they do not.
  std::vector<const Entry*> commits{};
  // The search was cut short: there may be an answer after all, or a smaller one.
  bool out_of_time = false;
};

[[nodiscard]] PrerequisiteAnswer find_prerequisites(const History& history, Picker& picker,
                                                    const PrerequisiteQuestion& question);

}  // namespace regraft::git
