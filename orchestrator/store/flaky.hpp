// Ranking the tests that have both failed and passed on one commit and platform.
#pragma once

#include <string>
#include <vector>

#include "model/verification.hpp"
#include "store/database.hpp"
#include "triage/confidence.hpp"

namespace regraft::store {

struct FlakyQuery {
  std::string repository{};  // Empty: all. The same for the platform.
  std::string platform{};
  int days = 30;
  std::size_t limit = 50;
};

struct FlakyTest {
  std::int64_t test_row = 0;  // In the table `tests`.
  std::string repository{};
  std::string suite{};
  std::string id{};
  std::string platform{};
  bool emulated = false;
  Tally tally{};  // Leaves out the runs that found it broken, or fixed.
  triage::Interval rate{};
  Duration time_lost{};  // In its failures and reruns.
  bool quarantined = false;
};

// By the lower bound of the failure rate, the highest first. Only trusted runs count.
[[nodiscard]] std::vector<FlakyTest> flaky_tests(Database& database, const FlakyQuery& query);

}  // namespace regraft::store
