// One process of a suite: started, watched, and accounted for.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "worker/shell.hpp"
#include "worker/suite/framework.hpp"
#include "worker/tree/tree_folder.hpp"

namespace regraft::worker {

struct ProcessResult {
  Batch batch;  // Its ids hold no path of the checkout. Namesakes are not yet told apart.
  std::map<std::pair<std::uint32_t, std::string>, std::string> commands{};  // By place and id.
  bool can_go_on = false;    // It may have stopped short, and another process would get further.
  bool starts_over = false;  // Only its results count: another process must account for the rest.
};

[[nodiscard]] ProcessResult run_process(const config::Suite& suite,
                                        const std::vector<std::string>& tests, Duration timeout,
                                        SuiteProgress& progress, const TreeFolder& tree,
                                        Shell& shell, const TextSink& output);

// Lists these tests, or all where there are none.
[[nodiscard]] Roster list_process(const config::Suite& suite, const std::vector<std::string>& tests,
                                  const TreeFolder& tree, Shell& shell, const TextSink& output);

}  // namespace regraft::worker
