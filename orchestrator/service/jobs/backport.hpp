// Backports that wait for their change to land.
#pragma once

#include <set>

#include "service/jobs/context.hpp"

namespace regraft::service {

// Queues again those that name one of these pull requests.
void wake_backports(JobContext& context, const std::set<forge::Number>& numbers);
void wake_all_backports(JobContext& context);

}  // namespace regraft::service
