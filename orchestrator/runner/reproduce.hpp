// The shell line that repeats a failure. Started anywhere in a clone that has the commit, it checks
// that out in a new temporary folder, builds it there, and leaves the calling shell as it was.
#pragma once

#include <string>

#include "config/project.hpp"
#include "model/commit_id.hpp"

namespace regraft::runner {

struct Revision {
  CommitId commit;
  CommitId merged{};  // Into it, where set.
};

[[nodiscard]] std::string reproduce_build(const Revision& revision,
                                          const config::Platform& platform);

// Runs the whole suite where `test` is empty. `narrowed` is the test's entry in Batch::commands.
[[nodiscard]] std::string reproduce_test(const Revision& revision, const config::Platform& platform,
                                         config::Suite suite, const std::string& test,
                                         const std::string& narrowed = {});

}  // namespace regraft::runner
