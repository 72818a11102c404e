// Verifying backports, each against the commit that it was picked onto.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "flow/verify/verify.hpp"
#include "model/backport.hpp"

namespace regraft::flow {

// Those that were picked are verified side by side, and one's failure does not stop the others.
// `how` supplies all but the commits and the branch.
void verify_backports(const Clone& clone, const store::LazyDatabase& store, runner::Pool& runners,
                      const Cancel& cancel, std::vector<VerifiedBackport>& backports,
                      const VerifyRequest& how);

}  // namespace regraft::flow
