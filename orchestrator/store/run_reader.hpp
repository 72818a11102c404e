// Reading a run back.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/verification.hpp"
#include "store/database.hpp"
#include "store/run_writer.hpp"

namespace regraft::store {

// A run that is still going has the verdicts of the platforms that have finished.
[[nodiscard]] std::optional<Verification> read_run(Database& database, RunId run);

// The same without placements and `tests`, which can then be read one by one, by their row ids.
[[nodiscard]] std::optional<Verification> read_run_summary(Database& database, RunId run);
[[nodiscard]] TestVerdict read_verdict(Database& database, std::int64_t platform_run_id,
                                       std::int64_t test_id);

[[nodiscard]] std::optional<RunId> latest_run(Database& database, std::string_view repository);
[[nodiscard]] std::optional<RunId> run_with_key(Database& database, std::string_view repository,
                                                std::string_view upload_key);

struct PassedTest {
  std::string platform;
  std::string suite;
  std::string id;
  Duration duration{};
};

// The tests that `read_run` only counts as passed.
[[nodiscard]] std::vector<PassedTest> passed_tests(Database& database, RunId run);

// Of the tests that `read_run` lists, those whose last attempt on head passed, skips apart.
[[nodiscard]] int count_passed_on_retry(Database& database, RunId run);

struct BatchRecord {
  Batch batch;
  RunId run = 0;
  std::string platform{};
  std::optional<Duration> duration{};  // Nothing until it ends.
  std::string ending{};
};

[[nodiscard]] std::vector<BatchRecord> batches_of(Database& database, RunId run);

}  // namespace regraft::store
