// Trying a configuration: one build and one run of each suite, on one commit. No run is recorded.
#pragma once

#include <string>
#include <vector>

#include "base/progress.hpp"
#include "config/project.hpp"
#include "model/commit_id.hpp"
#include "runner/pool.hpp"

namespace regraft::flow {

// A build, or a suite's run.
struct TrialStep {
  std::string platform;
  std::string suite{};  // Empty for the build.
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  std::string problem{};  // One line. Empty where all is well.
  std::string excerpt{};  // Of the output that shows it.
  std::string advice{};
  bool left_out = false;  // An optional platform has no runner for it.
};

struct Trial {
  std::vector<TrialStep> steps;

  // Some test passed, and nothing that is required went wrong.
  [[nodiscard]] bool ok() const;
};

[[nodiscard]] Trial try_project(const config::Project& project, const CommitId& commit,
                                runner::Pool& pool, Progress& progress);

}  // namespace regraft::flow
