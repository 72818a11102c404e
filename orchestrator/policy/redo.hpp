// What must be verified again after a pull request's base has moved.
#pragma once

#include <string>
#include <vector>

#include "model/verification.hpp"

namespace regraft::policy {

struct BaseMove {
  bool changes_configuration = false;
  bool changes_code = true;  // Some path that the project does not ignore.
  // Those that a change of the same paths would not select.
  std::vector<std::string> unselected_suites{};
  std::vector<std::string> served_platforms{};  // Those that have a runner for the next run.
};

struct Redo {
  bool verdict_stands = false;            // Nothing need be built.
  std::vector<std::string> unaffected{};  // Otherwise, the suites that need not run again.
};

// A suite is spared only if it ran to its end and held nothing back: whatever blocked, or was
// excused, is looked at again, so that the new run alone tells the whole story.
[[nodiscard]] Redo plan_redo(const Verification& previous, const BaseMove& move);

}  // namespace regraft::policy
