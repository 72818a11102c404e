#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "store/attempt_rows.hpp"
#include "store/flaky.hpp"
#include "store/history.hpp"
#include "store/imports.hpp"
#include "store/logs.hpp"
#include "store/open.hpp"
#include "store/run_writer.hpp"

namespace regraft::store {
namespace {

class Results : public testing::Test {
 protected:
  RunId record(RunHeader header, const std::vector<TestResult>& results,
               const std::vector<TestVerdict>& verdicts = {}, bool overlaid = false) {
    header.head = CommitId("c");
    const RunId run = begin_run(database_, header);
    PlatformWriter writer(database_, run, "cuda", false);
    batch_ = writer.begin_batch({.commit = CommitId("c"), .suite = "s", .overlaid = overlaid});
    writer.add_attempts(batch_, results, std::vector<std::string>(results.size()));
    writer.finish(Coverage::kTested, {}, verdicts);
    return run;
  }

  std::int64_t bytes() {
    return database_
        .integer("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        .value();
  }

  TempDir folder_;
  Database database_ = open(folder_.path() / "results.db");
  Transaction unsynced_{database_};
  Batch batch_;
};

TEST_F(Results, APassingAttemptTakesAtMostThirtyBytes) {
  std::vector<TestResult> results;
  for (int n = 0; n < 5000; ++n)
    results.push_back({fmt::format("Suite.Case{}", n), Outcome::kPassed, Duration(n)});
  record({"r"}, results);
  const std::int64_t before = bytes();
  for (int run = 0; run < 4; ++run) record({"r"}, results);
  EXPECT_LE(bytes() - before, 30 * 4 * 5000);
}

TEST_F(Results, EachAttemptKeepsItsTestAmongNewKnownAndRepeatedOnes) {
  record({"r"}, {{"T70"}, {"T150"}});
  std::vector<TestResult> results;
  for (const int end : {100, 40, 300}) {
    for (int n = 0; n < end; ++n) results.push_back({fmt::format("T{}", n), {}, Duration(n)});
  }
  record({"r"}, results);
  EXPECT_EQ(database_.integer("SELECT count(*) FROM tests"), 300);
  EXPECT_EQ(database_.integer("SELECT count(*) FROM attempts JOIN tests t ON t.id = test_id"
                              " WHERE batch_id = ? AND name = 'T' || duration_ms",
                              batch_.id),
            440);
}

TEST_F(Results, ALargeImportKeepsItsReferencesAndLeavesThemChecked) {
  results::Table table;
  for (int n = 0; n < 6000; ++n) table.add({fmt::format("T{}", n % 5500), {}, Duration(n % 5500)});
  table.rows.back().outcome = Outcome::kFailed;
  const RunId run = record({"r"}, {});
  ImportedAttempts(database_, run, "cuda").add(batch_, "", table, std::vector<std::string>(1));
  EXPECT_EQ(database_.integer("SELECT count(*) FROM tests"), 5500);
  EXPECT_EQ(database_.integer("SELECT count(*) FROM attempts JOIN tests t ON t.id = test_id"
                              " WHERE name = 'T' || duration_ms"),
            6000);
  EXPECT_EQ(database_.integer("SELECT count(*) FROM pragma_foreign_key_check"), 0);
  EXPECT_THROW(add_attempt_rows(database_, 99, batch_, std::vector<AttemptRow>(1)), Error);

  // The same rows again break the key, which must not leave the checks off either.
  EXPECT_THROW(
      ImportedAttempts(database_, run, "cuda").add(batch_, "", table, std::vector<std::string>(1)),
      Error);
  database_.execute("DELETE FROM runs");
  EXPECT_EQ(database_.integer("SELECT count(*) FROM attempts"), 0);
}

TEST_F(Results, OnlyTrustedPlainRunsOfTheRepositoryAreHistory) {
  record({"r"}, {{"T"}});
  record({"other"}, {{"T"}});
  record({.repository = "r", .trusted = false}, {{"T"}});
  record({.repository = "r", .kind = RunKind::kBisect}, {{"T"}});
  record({"r"}, {{"T"}}, {}, true);
  database_.execute("UPDATE runs SET started_at = 1 WHERE id = ?", record({"r"}, {{"T"}}));
  EXPECT_EQ(
      BaseHistory(database_, record({"r"}, {{"T"}}), "cuda", {CommitId("c")}).of("s", "T").passes,
      1);
}

TEST_F(Results, AShortListOfManyFlakyTestsHasTheWorst) {
  std::vector<TestResult> results;
  std::vector<TestVerdict> verdicts;
  for (int failures = 1; failures < 40; ++failures) {
    const std::string id = fmt::format("T{}", failures);
    for (int n = 0; n < 40; ++n)
      results.push_back({id, n < failures ? Outcome::kFailed : Outcome::kPassed});
    verdicts.push_back(
        {.id = id, .suite = "s", .verdict = Verdict::kFlaky, .head = {40, failures}});
  }
  record({"r"}, results, verdicts);
  const std::vector<FlakyTest> worst = flaky_tests(database_, {.limit = 2});
  ASSERT_EQ(worst.size(), 2U);
  EXPECT_EQ(worst[0].tally, (Tally{40, 39}));
  EXPECT_EQ(worst[1].id, "T38");
}

TEST_F(Results, ALogKeepsItsHeadAndTailHoweverItArrives) {
  std::string output;
  for (int n = 0; n < 400; ++n) output += fmt::format("line {}\n", n);
  for (const std::size_t step : {std::size_t{1}, std::size_t{97}, output.size()}) {
    record({"r"}, {});
    LogWriter log(database_, batch_.id, {.head = 100, .tail = 320});
    for (std::size_t at = 0; at < output.size(); at += step) {
      log.append(output.substr(at, step));
      if (at % 1000 == 999) log.flush();
    }
    log.flush();
    const LogText text = read_log(database_, batch_.id);
    EXPECT_TRUE(text.text.starts_with(output.substr(0, 100) + "\n[")) << text.text;
    EXPECT_TRUE(text.text.ends_with(output.substr(output.size() - 320))) << text.text;
    EXPECT_LT(text.text.size(), 480U);
    EXPECT_EQ(read_log(database_, batch_.id, text.end - 4).text, "399\n");
  }
}

}  // namespace
}  // namespace regraft::store
