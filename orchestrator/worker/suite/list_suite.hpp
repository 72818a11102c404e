// Listing a suite's tests in a built work tree, so that it can be run in parts.
#pragma once

#include "config/project.hpp"
#include "model/batch.hpp"
#include "worker/shell.hpp"
#include "worker/tree/tree_folder.hpp"

namespace regraft::worker {

[[nodiscard]] TestListing list_suite(const config::Suite& suite, const TreeFolder& tree,
                                     Shell& shell, const TextSink& output);

}  // namespace regraft::worker
