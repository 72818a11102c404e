// Which tests a tree has, as an earlier run of a whole suite showed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/verification.hpp"
#include "store/database.hpp"
#include "triage/casebook.hpp"

namespace regraft::store {

struct TestListKey {
  Side side;
  std::string suite;
  std::string digest;  // Of all that decides which tests there are.
};

// Declares that this side's attempts, in this run and on this platform, list the suite's tests.
void add_test_list(Database& database, RunId run, std::string_view platform,
                   const TestListKey& key);

// The newest list that is young enough to be history. A test that ever passed there has passed.
[[nodiscard]] std::optional<std::vector<triage::RecordedTest>> find_test_list(
    Database& database, std::string_view digest);

}  // namespace regraft::store
