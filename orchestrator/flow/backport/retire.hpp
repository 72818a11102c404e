// Giving up a backport, or a whole batch.
#pragma once

#include <vector>

#include "flow/backport/backport.hpp"

namespace regraft::flow {

// Reads `changes` or `batch`, and `targets`. Each record is kept as retired, and its branch is
// deleted unless a person has worked on it. With `closes_on`, its pull request there is closed.
// One that was never asked for is an input error, and then none is retired. May be repeated.
[[nodiscard]] std::vector<Backport> retire_backports(const Clone& clone, store::LazyDatabase& store,
                                                     const BackportRequest& request,
                                                     forge::Forge* closes_on);

}  // namespace regraft::flow
