// Forgetting what the service no longer needs. Runs and logs are for `regraft prune`.
#pragma once

#include "base/time.hpp"
#include "store/database.hpp"

namespace regraft::store {

struct Retention {
  UnixTime routine_before = 0;  // Jobs that only looked at the forge, or sent to it.
  UnixTime record_before = 0;   // Other jobs, statuses, closed checks and pushed commits.
};

// Keeps, however old: unfinished work, what is yet to be sent, the statuses of a commit that still
// heads something, and the pushes of a backport that has not landed.
void prune_service_records(Database& database, const Retention& retention);

}  // namespace regraft::store
