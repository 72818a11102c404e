// Whole suites through the casebook, in the real order of attempts.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "triage/simulation.hpp"

namespace regraft::triage {
namespace {

Random seeded() { return Random(5); }  // NOLINT(cert-msc*): the tests must repeat.

bool on_head(Rerun where) { return where.subject == Subject::kHead; }

int count_of(const Simulated& result, Verdict verdict) {
  return static_cast<int>(std::ranges::count_if(
      result.tests, [&](const auto& entry) { return entry.second.test.verdict == verdict; }));
}

History calm(int /*test*/) { return {.passes = 50}; }

TEST(Schedule, ACertainFailureTakesAtMostTwelveReruns) {
  SimulatedSuite suite{
      .play = [](int test, Rerun where) { return failing_if(test == 0 && on_head(where)); }};
  for (const auto recorded : {std::optional<Outcome>(), std::optional(Outcome::kPassed)}) {
    suite.recorded = recorded;
    const Simulated result = simulate(suite);
    EXPECT_EQ(result.verdict(0), Verdict::kRegression);
    EXPECT_LE(result.processes, 1 + 12);
    EXPECT_LE(result.batches, 2);
  }
}

TEST(Schedule, ANoisyDayOverrulesACalmPast) {
  Random random = seeded();
  const Simulated result =
      simulate({.size = 1000,
                .play = [&](int, Rerun) { return failing_if(chance(0.2, random)); },
                .history = calm,
                .recorded = Outcome::kPassed});
  EXPECT_LE(count_of(result, Verdict::kRegression), 2);
  EXPECT_GE(count_of(result, Verdict::kFlaky), 200);
  EXPECT_LE(result.batches, 2 * Budget{}.batch_runs);
}

TEST(Schedule, NoSpellOrRhythmOfTheMachineIsBlamed) {
  for (int length = 1; length <= 14; ++length) {
    int process = 0;
    const auto verdict_where = [&](const std::function<bool()>& is_bad) {
      process = -1;
      return simulate({.play = [&](int test, Rerun) { return failing_if(test == 0 && is_bad()); },
                       .history = calm,
                       .recorded = Outcome::kPassed,
                       .on_process = [&] { ++process; }})
          .verdict(0);
    };
    EXPECT_EQ(verdict_where([&] { return process < length; }), Verdict::kFlaky) << length;
    EXPECT_NE(verdict_where([&] { return process % 2 == 0 || process > 4 * length; }),
              Verdict::kRegression);
  }
}

TEST(Schedule, CatchesIntermittentRegressionsAndFlakyTestsThatNowAlwaysFail) {
  for (const auto& [head, base] : {std::pair{0.3, 0.0}, std::pair{1.0, 0.4}}) {
    Random random = seeded();
    int caught = 0;
    for (int draw = 0; draw < 40; ++draw) {
      int attempts = 0;
      const auto play = [&, head = head, base = base](int test, Rerun where) {
        return failing_if(test == 0 &&
                          (attempts++ == 0 || chance(on_head(where) ? head : base, random)));
      };
      caught += count_of(simulate({.play = play}), Verdict::kRegression);
    }
    EXPECT_GE(caught, 34) << head;
  }
}

TEST(Schedule, AFailureThatNeedsItsSuiteIsJudgedThere) {
  Random random = seeded();
  const Simulated result = simulate(
      {.size = 100, .play = [&](int, Rerun where) {
         return failing_if(where == Rerun{Subject::kHead, Setting::kBatch} && chance(0.5, random));
       }});
  EXPECT_GE(count_of(result, Verdict::kRegression), 97);
  EXPECT_TRUE(result.tests.at(0).test.batch_only);
}

TEST(Schedule, OneFailureInTheSuiteIsClearedThereOrNotAtAll) {
  for (const int time : {0, 15}) {
    int attempts = 0;
    const Simulated result =
        simulate({.play = [&](int, Rerun) { return failing_if(attempts++ == 0); }, .time = time});
    EXPECT_EQ(result.tests.at(0).ground, time == 0 ? Ground::kNoWorse : Ground::kNeedsItsSuite);
  }
}

TEST(Schedule, WhatPassedAtBaseAndFailsOnBothSidesIsUndecided) {
  SimulatedSuite suite{.play = [](int, Rerun) { return failing_if(true); }};
  EXPECT_EQ(simulate(suite).verdict(0), Verdict::kPreexisting);
  suite.history = calm;  // At ancestors: base itself may have broken it.
  EXPECT_EQ(simulate(suite).verdict(0), Verdict::kPreexisting);
  suite.recorded = Outcome::kPassed;
  EXPECT_EQ(simulate(suite).tests.at(0).ground, Ground::kMachineChanged);
  suite.recorded = Outcome::kFailed;  // By the run that first found the machine changed.
  suite.history = [](int) { return History{.failures = {{"", 8}}, .passed_at_base = true}; };
  EXPECT_EQ(simulate(suite).tests.at(0).ground, Ground::kMachineChanged);
}

TEST(Schedule, NumbersThatJitterStayPreexisting) {
  Random random = seeded();
  const Simulated result =
      simulate({.size = 100, .play = [&](int test, Rerun where) {
                  const auto count = (1 + random() % 12) * (test == 0 && on_head(where) ? 100 : 1);
                  return failing_if(true, fmt::format("Mismatched elements: {}", count).c_str());
                }});
  EXPECT_EQ(result.verdict(0), Verdict::kRegression);
  EXPECT_EQ(count_of(result, Verdict::kPreexisting), 99);
}

Attempt crashing_if(bool crashed) {
  Attempt attempt = failing_if(crashed);
  attempt.ended_process = crashed;
  return attempt;
}

TEST(Schedule, TestsThatCrashAlikeShareTheirEvidence) {
  const Simulated broken =
      simulate({.size = 300, .play = [](int, Rerun where) { return crashing_if(on_head(where)); }});
  EXPECT_EQ(count_of(broken, Verdict::kRegression), 300);
  EXPECT_LT(broken.processes, 700);
  const Simulated mended = simulate(
      {.size = 300, .play = [](int, Rerun where) { return crashing_if(!on_head(where)); }});
  EXPECT_EQ(count_of(mended, Verdict::kPassed) + count_of(mended, Verdict::kFixed), 300);
  EXPECT_LT(mended.processes, 350);
}

TEST(Schedule, OldCrashesHideNoNewOne) {
  const Simulated result = simulate({.size = 300, .play = [](int test, Rerun where) {
                                       Attempt attempt = crashing_if(on_head(where) || test != 200);
                                       if (test == 201 && on_head(where))
                                         attempt.diagnosis.signature = "another way";
                                       return attempt;
                                     }});
  EXPECT_EQ(count_of(result, Verdict::kPreexisting), 298);
  EXPECT_EQ(result.verdict(200), Verdict::kRegression);
  EXPECT_EQ(result.verdict(201), Verdict::kInconclusive);
  EXPECT_LT(result.processes, 1000);
}

// Each time-out takes a quarter of the time for reruns, as by default.
int time_outs_to_blame_a_hang(int minutes_on_base) {
  Casebook casebook({}, [](const std::string&) { return History{}; });
  int minutes = -30;
  int time_outs = 0;
  const auto attempt = [&](Rerun where, const std::vector<std::string>&) {
    minutes += on_head(where) ? 30 : minutes_on_base;
    time_outs += on_head(where) ? 1 : 0;
    casebook.add(where, {.attempts = {failing_if(on_head(where))}, .timed_out = on_head(where)});
  };
  attempt({Subject::kHead, Setting::kBatch}, {});
  make_reruns(casebook, [&] { return minutes >= 120; }, attempt);
  EXPECT_EQ(casebook.verdicts().at(0).test.verdict, Verdict::kRegression);
  return time_outs;
}

TEST(Schedule, ACertainHangIsARegression) {
  EXPECT_EQ(time_outs_to_blame_a_hang(1), 5);
  EXPECT_EQ(time_outs_to_blame_a_hang(29), 5);
}

TEST(Casebook, KeepsBasesTestsUntilHeadsAreAllKnown) {
  Casebook casebook({}, [](const std::string&) { return History{}; });
  const Rerun head{Subject::kHead, Setting::kBatch};
  casebook.add(head, {.problem = Attempt{{std::string(kSuiteTest), Outcome::kFailed}}});
  casebook.add({Subject::kBase, Setting::kBatch}, {.attempts = {{{"kept"}}, {{"vanished"}}}});
  EXPECT_EQ(casebook.verdicts().size(), 1U);
  casebook.add(head, {.attempts = {{{"kept"}}}});
  EXPECT_EQ(casebook.verdicts().back().ground, Ground::kMissing);
}

}  // namespace
}  // namespace regraft::triage
