// A partial clone fetches each absent file when it is read, one round trip at a time. These ask
// for many at once beforehand.
#pragma once

#include <vector>

#include "git/repository.hpp"

namespace regraft::git {

[[nodiscard]] bool is_partial_clone(Repository& repository);
// Empty ids are skipped. A failure is left for the reading of the object to report.
void prefetch(Repository& repository, const std::vector<ObjectId>& blobs);

}  // namespace regraft::git
