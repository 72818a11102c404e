// Choosing where to look: suites for a change, and commits for a culprit.
#include <gtest/gtest.h>

#include "triage/culprit.hpp"
#include "triage/selection.hpp"
#include "triage/simulation.hpp"

namespace regraft::triage {
namespace {

std::string suites_for(const std::vector<std::string>& paths) {
  const std::vector<SuiteFacts> suites = {
      {"always"}, {"a", {"a/**"}}, {"b", {"b/**"}, "pytest a/test_b.py"}};
  std::string names;
  for (const Selected& one : select_suites(suites, {paths, {"**/test_*.py"}, {"docs/**"}})) {
    if (one.runs) names += one.suite + " ";
  }
  return names;
}

TEST(Selection, RunsWhatMayBeAffectedLikeliestFirst) {
  EXPECT_EQ(suites_for({"b/x.cu"}), "b always ");
  EXPECT_EQ(suites_for({"docs/x.md"}), "always ");
  EXPECT_EQ(suites_for({"b/x.cu", "CMakeLists.txt"}), "b always a ");
  EXPECT_EQ(suites_for({"a/x.cu", "b/test_x.py"}), "b a always ");
  EXPECT_EQ(suites_for({"a/test_b.py"}), "a b always ");
  EXPECT_EQ(suites_for({"docs/test_examples.py"}), "always a b ");
  EXPECT_EQ(suites_for({}), "always a b ");
}

TEST(Selection, TakesAFolderWithoutItsSlash) {
  const auto runs = [](const std::string& pattern) {
    const auto selected = select_suites({{"one", {pattern}}, {"all", {"**"}}}, {{"x/y/a.c"}});
    return std::ranges::find(selected, "one", &Selected::suite)->runs;
  };
  for (const char* pattern : {"x", "x/y", "**/y", "."}) EXPECT_TRUE(runs(pattern)) << pattern;
  for (const char* pattern : {"x/*", "y", "x/y/a"}) EXPECT_FALSE(runs(pattern)) << pattern;
}

struct Searched {
  SearchStep step;
  int runs = 0;
};

Searched search_line(std::size_t length, std::size_t culprit, double before, double after,
                     std::mt19937_64& random) {
  std::vector<Probe> line(length);
  for (Tally& bad = line.back().tally; bad.failures < kFailuresToBegin;)
    bad.add(chance(after, random));
  Searched searched;
  while ((searched.step = next_search_step(line)).state == SearchStep::State::kSearching &&
         searched.runs < 500) {
    bool failed = false;
    for (int run = 0; run < searched.step.runs && !failed; ++run, ++searched.runs) {
      failed = chance(searched.step.probe < culprit ? before : after, random);
      line[searched.step.probe].tally.add(failed);
    }
  }
  return searched;
}

TEST(Culprit, TakesLittleMoreThanABinarySearchWhenTheFailureIsCertain) {
  std::mt19937_64 random(3);  // NOLINT(cert-msc*): the test must repeat.
  for (const std::size_t culprit : {1U, 2U, 500U, 1023U}) {
    const Searched searched = search_line(1024, culprit, 0, 1, random);
    EXPECT_EQ(searched.step.candidates, std::vector{culprit});
    EXPECT_LE(searched.runs, 25);
  }
}

TEST(Culprit, FindsAnIntermittentFailureEvenOverAFlakyOne) {
  std::mt19937_64 random(3);  // NOLINT(cert-msc*): the test must repeat.
  for (int trial = 0; trial < 40; ++trial) {
    const std::size_t culprit = 1 + random() % 63;
    const bool flaky_before = trial % 4 == 0;
    const Searched searched =
        search_line(64, culprit, flaky_before ? 0.05 : 0, flaky_before ? 0.7 : 0.3, random);
    EXPECT_EQ(searched.step.candidates, std::vector{culprit}) << trial;
  }
}

TEST(Culprit, BlamesNoCommitForFlakinessThatWasAlwaysThere) {
  std::mt19937_64 random(3);  // NOLINT(cert-msc*): the test must repeat.
  for (int trial = 0; trial < 20; ++trial) {
    EXPECT_NE(search_line(16, 0, 0.3, 0.3, random).step.state, SearchStep::State::kFound) << trial;
  }
}

}  // namespace
}  // namespace regraft::triage
