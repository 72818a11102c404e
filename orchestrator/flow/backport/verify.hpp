// Verifying backports, each against the commit that it was picked onto.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "flow/verify/verify.hpp"
#include "model/backport.hpp"

namespace regraft::flow {

struct VerifiedBackport {
  Backport backport;
  std::optional<Verification> verification{};
  std::optional<Error> error{};  // Why one that was picked has no verification.
};

// Those that were picked are verified side by side, and one's failure does not stop the others.
// `how` supplies all but the commits and the branch.
void verify_backports(Workspace& workspace, std::vector<VerifiedBackport>& backports,
                      const VerifyRequest& how);

}  // namespace regraft::flow
