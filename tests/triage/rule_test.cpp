#include "triage/rule.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "triage/conclusion.hpp"
#include "triage/confidence.hpp"
#include "triage/history.hpp"
#include "triage/odds.hpp"
#include "triage/simulation.hpp"

namespace regraft::triage {
namespace {

TEST(Odds, GrowWithFailuresOnHeadAndShrinkWithFailuresOnBase) {
  for (int failures = 0; failures < 10; ++failures) {
    EXPECT_LT(odds_head_is_worse({10, failures}, {10, 0}),
              odds_head_is_worse({10, failures + 1}, {10, 0}));
    EXPECT_GT(odds_head_is_worse({10, 8}, {10, failures}),
              odds_head_is_worse({10, 8}, {10, failures + 1}));
  }
}

TEST(Odds, SurviveLongTallies) {
  EXPECT_LT(odds_head_is_worse({10'000, 5000}, {10'000, 5000}, {10'000, 5000}), kClearOdds);
  const double odds = odds_head_is_worse({10'000, 10'000}, {10'000, 0});
  EXPECT_TRUE(std::isfinite(odds) && odds > kBlameOdds) << odds;
}

// Whatever the attempts bring, the rule stops, and each verdict rests on what it must.
TEST(Rule, KeepsItsPromisesOnArbitraryAttempts) {
  std::mt19937_64 random(11);  // NOLINT(cert-msc*): the test must repeat.
  const auto any_rate = [&] { return std::array{0.0, 0.0, 0.3, 0.8, 1.0, 1.0}.at(random() % 6); };
  for (int trial = 0; trial < 600; ++trial) {
    const std::array rates = {any_rate(), any_rate(), any_rate(), any_rate()};
    const double skip_rate = trial % 4 == 0 ? any_rate() : 0;
    Evidence e{.history = {static_cast<int>(random() % 3) * 20}, .separable = trial % 5 != 0};
    if (trial % 3 == 0) e.history.failures[""] = 20;
    e.add({Subject::kHead, Setting::kBatch}, Outcome::kFailed);
    Decision decision;
    for (; (decision = judge(e, {.reruns = 40})).next; ++e.reruns) {
      ASSERT_LT(e.reruns, 40);
      const auto [subject, setting] = *decision.next;
      const double rate =
          rates.at(2 * static_cast<std::size_t>(subject) + static_cast<std::size_t>(setting));
      const Outcome result = chance(rate, random) ? Outcome::kFailed : Outcome::kPassed;
      e.add(*decision.next, chance(skip_rate, random) ? Outcome::kSkipped : result);
    }
    SCOPED_TRACE(trial);
    switch (decision.verdict) {
      case Verdict::kFlaky:
        EXPECT_GT(e.head.total().passes(), 0);
        EXPECT_GT(e.head.batch.passes() + e.base.batch.failures, 0);
        break;
      case Verdict::kPreexisting:
        EXPECT_GE(e.base.total().failures, 3);
        EXPECT_TRUE(e.base.batch.always_failed());
        break;
      case Verdict::kRegression:
        EXPECT_GT(e.base.total().passes() + e.base.skips, 0);
        break;
      default:
        EXPECT_EQ(decision.verdict, Verdict::kInconclusive);
    }
  }
}

Decision judge_half_failing(const Failure& on_head, const Failure& on_base) {
  Evidence e{.separable = false};
  for (int run = 0; run < 30; ++run) {
    const Outcome outcome = run % 2 == 0 ? Outcome::kFailed : Outcome::kPassed;
    e.add({Subject::kHead, Setting::kBatch}, outcome, on_head);
    e.add({Subject::kBase, Setting::kBatch}, outcome, on_base);
  }
  return judge(e);
}

TEST(Rule, FlakinessOfOneKindDoesNotExcuseAnother) {
  EXPECT_EQ(judge_half_failing({"crash"}, {"timed out"}).ground, Ground::kDifferentFailure);
  EXPECT_EQ(judge_half_failing({"crash"}, {"crash"}).verdict, Verdict::kFlaky);
  EXPECT_EQ(
      judge_half_failing({"off", {.difference = 1e30}}, {"off", {.difference = 1e-5}}).verdict,
      Verdict::kRegression);
}

TEST(Rule, FailuresInARowWithNoBaseBetweenThemCountOnce) {
  Evidence e;
  for (int run = 0; run < 20; ++run) e.add({Subject::kHead, Setting::kAlone}, Outcome::kFailed);
  for (int run = 0; run < 20; ++run) e.add({Subject::kBase, Setting::kAlone}, Outcome::kPassed);
  EXPECT_EQ(judge(e).next, (Rerun{Subject::kHead, Setting::kAlone}));
}

TEST(Rule, WithNoBudgetOnlyASkipOnRecordIsPassed) {
  for (const bool absent : {false, true}) {
    Evidence e;
    e.head.absent_from_batch = absent;
    if (!absent) e.add({Subject::kHead, Setting::kBatch}, Outcome::kSkipped);
    EXPECT_EQ(judge(e, {.reruns = 0}).verdict, Verdict::kInconclusive);
    e.recorded = Outcome::kSkipped;
    EXPECT_EQ(judge(e).verdict, Verdict::kSkipped);
    EXPECT_FALSE(judge(e).next);
    e.recorded = Outcome::kPassed;
    EXPECT_EQ(judge(e, {.reruns = 0}).verdict, Verdict::kInconclusive);
    e.add({Subject::kBase, Setting::kAlone}, Outcome::kSkipped);
    EXPECT_EQ(judge(e).verdict, Verdict::kInconclusive);
  }
}

// One letter a run, the nearest first. B is a failure that its run judged to be a breakage.
Tally history_of(std::string_view letters) {
  std::vector<PastRun> runs;
  for (const char letter : letters) {
    runs.push_back(letter == 'P' ? PastRun{.passes = 1}
                                 : PastRun{.failures = {{"", 1}}, .judged_broken = letter == 'B'});
  }
  return summarise_history(runs).about({{"", 1}});
}

TEST(History, TellsASpellOfBreakageFromFlakiness) {
  EXPECT_EQ(history_of("PFPPFFP"), (Tally{7, 3}));
  EXPECT_EQ(history_of("PPFFFPP"), (Tally{2, 0}));
  EXPECT_EQ(history_of("PPBPFP"), (Tally{2, 0}));
  EXPECT_EQ(history_of("FFFPPP"), (Tally{3, 3}));
  EXPECT_EQ(history_of(""), Tally{});
}

TEST(History, FailuresInOtherWordsLendNothing) {
  EXPECT_EQ((History{40, {{"one way", 10}}}.about({{"another way", 1}})), Tally{});
}

TEST(Conclusion, IsPassedOnlyOnEvidence) {
  const auto conclusion_of = [](Verification run) {
    conclude(run);
    return run.conclusion;
  };
  const PlatformResult tested{.name = "a", .coverage = Coverage::kTested};
  const PlatformResult left_out{.name = "b", .coverage = Coverage::kLeftOut};
  EXPECT_EQ(conclusion_of({.platforms = {tested, left_out}}), Conclusion::kPassed);
  EXPECT_EQ(conclusion_of({}), Conclusion::kUndecided);
  EXPECT_EQ(conclusion_of({.platforms = {left_out}}), Conclusion::kUndecided);
  EXPECT_EQ(conclusion_of({.platforms = {tested, {.name = "c"}}}), Conclusion::kUndecided);
  EXPECT_EQ(conclusion_of({.state = RunState::kInterrupted, .platforms = {tested}}),
            Conclusion::kUndecided);
  EXPECT_EQ(conclusion_of({.platforms = {tested}, .left_out = {{"", "s", "why", true}}}),
            Conclusion::kUndecided);
}

TEST(Confidence, IsWilsonsInterval) {
  EXPECT_NEAR(wilson_interval({10, 5}).low, 0.2366, 1e-4);
  EXPECT_NEAR(wilson_interval({10, 5}).high, 0.7634, 1e-4);
  EXPECT_EQ(wilson_interval({10, 0}).low, 0);
  EXPECT_NEAR(wilson_interval({10, 0}).high, 0.2775, 1e-4);
}

}  // namespace
}  // namespace regraft::triage
