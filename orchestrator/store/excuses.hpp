// Waivers and quarantines: who decided to live with a failure, and why.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/verification.hpp"
#include "store/database.hpp"

namespace regraft::store {

// Records the waiver, and excuses this verdict of the run.
void add_waiver(Database& database, RunId run, const TestVerdict& test, const Waiver& waiver);

struct Quarantine {
  std::string test{};
  std::string suite{};
  std::string platform{};  // Empty: all.
  std::string author{};
  std::string reason{};
  UnixTime created_at = 0;
  UnixTime expires_at = 0;
};

// Replaces one that is in force for the same test and platform.
void add_quarantine(Database& database, std::int64_t test_row, const Quarantine& quarantine);
// Returns how many were in force. An empty platform lifts them all.
std::int64_t lift_quarantine(Database& database, std::int64_t test_row, std::string_view platform);
// Those in force, the first to expire first.
[[nodiscard]] std::vector<Quarantine> quarantines(Database& database, std::string_view repository);

}  // namespace regraft::store
