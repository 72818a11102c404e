// Copying the database and forgetting what is old. Both are safe while others use it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "store/database.hpp"

namespace regraft::store {

// Writes a compact copy of one moment into `file`, which must be empty or absent.
void copy_database(Database& database, const std::string& file);

// Runs that started before `time` and are not still going.
[[nodiscard]] std::vector<std::int64_t> runs_with_logs_before(Database& database, UnixTime time);
// Leaves out the evidence of a backport and the newest run of each branch and platform.
[[nodiscard]] std::vector<std::int64_t> expendable_runs_before(Database& database, UnixTime time);

void delete_logs(Database& database, std::int64_t run);
// A run goes whole: dropping only its passes would make its tests look flakier than they were.
void delete_run(Database& database, std::int64_t run);
void delete_unused_signatures(Database& database);

}  // namespace regraft::store
