#include <gtest/gtest.h>

#include <csignal>

#include "base/text.hpp"
#include "worker/suite/observation.hpp"
#include "worker/tree/listing.hpp"

namespace regraft::worker {
namespace {

using Names = std::vector<std::string>;
using Results = std::vector<TestResult>;

const TestResult kPass{"pass"};
const TestResult kFail{"fail", Outcome::kFailed};

// "results | not run | absent | problem".
std::string summed_up(Observation seen, const Names& asked = {},
                      const config::Suite& suite = {.name = "suite"}) {
  const Batch batch = reconcile(std::move(seen), suite, asked);
  Names results;
  for (const TestResult& result : batch.results)
    results.push_back(result.id + ":" + std::string(name_of(result.outcome)));
  return join({join(results, " "), join(batch.not_run, " "), join(batch.absent, " "),
               std::string(first_line(batch.problem))},
              "|");
}

TEST(Reconcile, TrustsAReportThatAgreesWithTheExitStatus) {
  EXPECT_EQ(summed_up({.exit = {1}, .reported = Results{kPass, kFail}}),
            "pass:passed fail:failed|||");
  EXPECT_EQ(summed_up({.reported = Results{kPass, kFail}}, {"pass", "gone"}), "pass:passed||gone|");
  EXPECT_EQ(summed_up({.exit = {1}, .reported = Results{kFail}}, {"fail", "later"}),
            "fail:failed|later||");
  EXPECT_EQ(summed_up({.reported = Results{kFail}}), "fail:failed|||");
}

TEST(Reconcile, NeverLeavesABadEndingUnexplained) {
  EXPECT_EQ(summed_up({.exit = {1}, .reported = Results{kPass}}),
            "pass:passed|||the suite ended with exit status 1, though no test failed");
  EXPECT_EQ(summed_up({.exit = {139}, .reported = Results{kFail}}),
            "fail:failed|||the suite ended with exit status 139 after its tests had run");
  EXPECT_EQ(summed_up({.report_problem = "wrote no report"}, {"a"}),
            "|a||the suite ended with exit status 0, and wrote no report");
  EXPECT_EQ(summed_up({.reported = Results{}, .report_problem = "it claims 3 tests"}, {"a"}),
            "|a||it claims 3 tests");
  EXPECT_EQ(summed_up({.exit = {1},
                       .reported = Results{kFail, {"A.(outside any test)", Outcome::kFailed}}}),
            "fail:failed|||the suite failed outside its tests");
}

TEST(Reconcile, BlamesTheRunningTestAndNamesThoseNeverReached) {
  Observation crash{.exit = {.signal = SIGSEGV}, .finished = {kPass}, .running = {{"crash"}}};
  EXPECT_EQ(summed_up(crash, {"pass", "crash", "later"}), "pass:passed crash:failed|later||");
  EXPECT_TRUE(summed_up(crash).ends_with("its other tests are unknown"));
  crash.planned = Names{"pass", "crash", "later"};
  EXPECT_EQ(summed_up(crash), "pass:passed crash:failed|later||");
  EXPECT_EQ(summed_up(crash, {"crash", "later", "gone"}), "crash:failed|later|gone|");
}

TEST(Reconcile, RestoresFailuresThatARepeatErased) {
  const TestResult failed_first{"pass", Outcome::kFailed};
  EXPECT_EQ(summed_up({.reported = Results{kPass}, .finished = {failed_first, kPass}}),
            "pass:failed pass:passed|||");
  EXPECT_EQ(summed_up({.exit = {1}, .reported = Results{kFail}, .finished = {kFail}}),
            "fail:failed|||");
}

TEST(Reconcile, TakesTheSkipStatusForASkipUnlessSomethingFailed) {
  config::Suite suite{.name = "suite", .skip_exit_code = 77};
  EXPECT_EQ(summed_up({.exit = {77}}, {}, suite), "suite:skipped|||");
  EXPECT_EQ(summed_up({.exit = {77}}, {"a"}, suite), "a:skipped|||");
  EXPECT_EQ(summed_up({.exit = {77}, .reported = Results{kFail}}, {}, suite), "fail:failed|||");
  suite.report = false;
  EXPECT_EQ(summed_up({.exit = {77}}, {}, suite), "suite:skipped|||");
  EXPECT_EQ(summed_up({.exit = {77}, .timed_out = true}, {"suite"}, suite), "suite:failed|||");
  EXPECT_EQ(summed_up({.timed_out = true}, {}, suite), "suite:failed|||");
}

ListedEntry file(const char* id) { return {{git::Mode::kFile, id}}; }
const ListedEntry kFolder{{git::Mode::kFolder}};

TEST(Overlay, ReplacesMatchingFilesEvenWhereAFileBecomesAFolder) {
  Listing base = {{"src.c", file("1")}, {"t", kFolder},       {"t/gone", file("1")},
                  {"t/x", kFolder},     {"t/x/y", file("1")}, {"u", file("1")}};
  const Listing head = {{"src.c", file("2")},
                        {"t", kFolder},
                        {"t/x", file("2")},
                        {"u", kFolder},
                        {"u/new", file("2")}};
  lay_over(base, head, {"t/*", "u/*"});
  const Listing wanted = {{"src.c", file("1")},
                          {"t", kFolder},
                          {"t/x", file("2")},
                          {"u", kFolder},
                          {"u/new", file("2")}};
  EXPECT_EQ(digest_of(base), digest_of(wanted));
  EXPECT_NE(digest_of(base), digest_of(head));
}

}  // namespace
}  // namespace regraft::worker
