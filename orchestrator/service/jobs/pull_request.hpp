// Bringing our work in line with how a pull request stands now.
#pragma once

#include "service/jobs/context.hpp"

namespace regraft::service {

// Whether it is open, and a backport of ours or aimed at a release branch.
[[nodiscard]] bool is_verified(JobContext& context, const forge::PullRequest& pull);

enum class Repeat { kIfMoved, kAlways };

// Queues, supersedes or stops its verification, or asks for a maintainer's approval.
void follow_verification(JobContext& context, const forge::PullRequest& pull, Repeat repeat);

}  // namespace regraft::service
