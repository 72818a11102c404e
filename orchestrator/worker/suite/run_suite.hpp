// Running a suite once in a built work tree.
#pragma once

#include "runner/messages.hpp"
#include "worker/shell.hpp"
#include "worker/tree/tree_folder.hpp"

namespace regraft::worker {

[[nodiscard]] Batch run_suite(const runner::RunRequest& request, const TreeFolder& tree,
                              Shell& shell, const TextSink& output);

}  // namespace regraft::worker
