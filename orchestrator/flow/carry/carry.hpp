// What becomes of a branch's own patches on the branch that succeeds it.
#pragma once

#include <string>

#include "flow/clone/clone.hpp"
#include "model/release.hpp"
#include "store/open.hpp"

namespace regraft::flow {

struct CarryRequest {
  std::string old_branch;
  std::string onto;
  std::string trunk{};  // Where one is named, its commits are not the old branch's own.
};

// Each patch is tried on top of the earlier ones that apply. Nothing is written.
[[nodiscard]] CarryReport carry(const Clone& clone, store::LazyDatabase& store,
                                const CarryRequest& request);

}  // namespace regraft::flow
