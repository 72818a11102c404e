#include "flow/verify/verify.hpp"

#include "flow/fixture.hpp"
#include "flow/waive/waive.hpp"

namespace regraft::flow {
namespace {

class Verify : public FlowTest {
 protected:
  Verification run(const VerifyRequest& request) {
    return verify(clone_, store_, farm_, cancel_, request);
  }

  CommitId head_ = commit("Change", {{"a.c", "two\n"}});
  Cancel cancel_;
};

TEST_F(Verify, BlamesTheChangeOnlyForWhatBaseDoesNotShare) {
  farm_.code[head_].failing = {"b"};
  const Verification blamed = run({head_});
  EXPECT_EQ(blamed.header.base, root_);
  EXPECT_EQ(blamed.conclusion, Conclusion::kRegression);
  ASSERT_EQ(blamed.tests.size(), 1U);
  EXPECT_EQ(blamed.tests[0].id, "b");

  const CommitId later = commit("Later", {{"a.c", "three\n"}});
  farm_.code[later].failing = {"b"};
  const Verification excused = run({later});
  EXPECT_EQ(excused.conclusion, Conclusion::kPassed);
  EXPECT_EQ(excused.tests.at(0).verdict, Verdict::kPreexisting);
}

TEST_F(Verify, ABrokenBuildIsARegressionUnlessBaseIsBrokenToo) {
  farm_.code[head_].builds = false;
  EXPECT_EQ(run({head_}).conclusion, Conclusion::kRegression);
  farm_.code[root_].builds = false;
  EXPECT_EQ(run({head_}).conclusion, Conclusion::kUndecided);
}

TEST_F(Verify, MovesOffALostRunnerAndIsUndecidedWhenAllAreLost) {
  farm_.lost = {"d0"};
  const Verification moved = run({head_});
  EXPECT_EQ(moved.conclusion, Conclusion::kPassed);
  EXPECT_EQ(moved.platforms.at(0).runner, "d1");

  farm_.lost = {farm_.devices.begin(), farm_.devices.end()};
  const Verification lost = run({head_});
  EXPECT_EQ(lost.conclusion, Conclusion::kUndecided);
  EXPECT_EQ(lost.tests.at(0).verdict, Verdict::kInfrastructure);
}

TEST_F(Verify, NeverPassesOnWhatDidNotRun) {
  EXPECT_EQ(run({.head = head_, .tests = {"Misspelt"}}).conclusion, Conclusion::kUndecided);
  farm_.devices.clear();
  EXPECT_EQ(run({head_}).conclusion, Conclusion::kUndecided);
}

TEST_F(Verify, BadInputLeasesNothingAndLeavesNoDatabase) {
  EXPECT_TRUE(refused([&] { return run({.head = head_, .platforms = {"gpu"}}); }, "no platform"));
  EXPECT_TRUE(refused([&] { return run({.head = head_, .failed_in = 7}); }, "no run 7"));
  EXPECT_TRUE(refused([&] { return waive(store_, {.run = 7, .author = "ann", .reason = "why"}); },
                      "no run 7"));
  EXPECT_EQ(farm_.leases(), 0);
  EXPECT_EQ(store_.find(), nullptr);
}

TEST_F(Verify, ACancelledRunIsStoredAsInterrupted) {
  farm_.code[head_].failing = {"b"};
  farm_.before = [&](const FakeFarm::Work& work) {
    if (work.what == "run") cancel_.request();
  };
  RunId started = 0;
  EXPECT_THROW(run({.head = head_, .on_started = [&](RunId id) { started = id; }}), Error);
  const Verification stored = load_verification(store_, started);
  EXPECT_EQ(stored.state, RunState::kInterrupted);
  EXPECT_EQ(stored.conclusion, Conclusion::kUndecided);
}

TEST_F(Verify, OnlyAnIdWaivesInARunThatFinishedAfterItWasAsked) {
  farm_.code[head_].failing = {"b"};
  WaiveRequest waiver{.run = run({head_}).run, .test = "b", .author = "ann", .reason = "why"};
  waiver.asked_at = 1;
  for (const policy::WaiveBy by : {policy::WaiveBy::kPattern, policy::WaiveBy::kSignature}) {
    waiver.by = by;
    EXPECT_TRUE(refused([&] { return waive(store_, waiver); }, "finished after this was asked"));
  }
  waiver.by = policy::WaiveBy::kTest;
  EXPECT_EQ(waive(store_, waiver).conclusion, Conclusion::kPassed);
}

TEST_F(Verify, AWaiverHoldsForItsHeadAlone) {
  const CommitId other = commit("Other", {{"a.c", "three\n"}});
  for (const CommitId& id : {head_, other}) farm_.code[id].failing = {"b"};
  WaiveRequest waiver{.run = run({head_}).run, .test = "a", .author = "ann", .reason = "why"};
  EXPECT_TRUE(refused([&] { return waive(store_, waiver); }, "no failure of"));
  waiver.test = "b";
  EXPECT_EQ(waive(store_, waiver).conclusion, Conclusion::kPassed);
  EXPECT_EQ(run({head_}).conclusion, Conclusion::kPassed);
  EXPECT_EQ(run({other, root_}).conclusion, Conclusion::kRegression);
}

}  // namespace
}  // namespace regraft::flow
