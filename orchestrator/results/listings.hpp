// Reading the lists of tests that frameworks give without running them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regraft::results {

struct ListedTest {
  std::string id;                   // As its result would have it.
  std::vector<std::string> ties{};  // Tests that share one of these names must run together.
};

// What `--gtest_list_tests` writes as XML. Anything else, such as the report of a run, is an Error.
[[nodiscard]] std::vector<ListedTest> read_gtest_listing(std::string_view xml);

// What `ctest --show-only=json-v1` prints. Fixtures and DEPENDS are ties.
[[nodiscard]] std::vector<ListedTest> read_ctest_listing(std::string_view json);

}  // namespace regraft::results
