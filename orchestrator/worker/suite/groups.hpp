// Which of a suite's tests must run together. No I/O.
#pragma once

#include <string>
#include <vector>

#include "results/listings.hpp"

namespace regraft::worker {

using TestGroups = std::vector<std::vector<std::string>>;

// As TestListing::groups: joins the tests that share a tie or an id, or whose ids vary alike.
[[nodiscard]] TestGroups groups_of(const std::vector<results::ListedTest>& tests);

// Says how `found` differs from the tests of `all` that are named in `wanted`; empty if it does
// not. Namesakes count, and the varying parts of ids do not.
[[nodiscard]] std::string selection_error(const std::vector<results::ListedTest>& all,
                                          const std::vector<std::string>& wanted,
                                          const std::vector<results::ListedTest>& found);

}  // namespace regraft::worker
