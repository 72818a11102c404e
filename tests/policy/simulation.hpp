// A day in a repository, played through the policy in an order that a seed chooses. People push,
// label and comment; deliveries come late, twice or never; runners fail; the service restarts.
#pragma once

#include <string>

#include "policy/service_model.hpp"

namespace regraft::policy {

// The first promise that was broken, or empty. It begins "hidden", "unanswered", "twice" or
// "unapproved".
[[nodiscard]] std::string simulate_day(unsigned seed, const Policy& policy);

}  // namespace regraft::policy
