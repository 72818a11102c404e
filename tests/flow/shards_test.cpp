// Building apart and testing in shards. With no durations, the parts are ab, cd, ef and gh.

#include <atomic>
#include <future>

#include "flow/bisect/bisect.hpp"
#include "flow/fixture.hpp"
#include "flow/verify/plan.hpp"
#include "flow/verify/verify.hpp"
#include "flow/waive/waive.hpp"

namespace regraft::flow {
namespace {

using namespace std::chrono_literals;
using Work = FakeFarm::Work;

constexpr const char* kApart = "[platform.gpu]\nneeds = ['device']\nbuild_needs = ['compiler']\n";
constexpr const char* kInPlace = "[platform.gpu]\nneeds = ['device']\n";
constexpr const char* kSplit = "[suite.unit]\nkind = 'gtest'\nrun = 'unit'\nshards = 4\n";
constexpr const char* kTwoWhole =
    "[suite.one]\nkind = 'gtest'\nrun = 'one'\n[suite.two]\nkind = 'gtest'\nrun = 'two'\n";

class Shards : public FlowTest {
 protected:
  Shards() { configure(std::string(kApart) + kSplit); }

  void configure(const std::string& project) {
    base_ = commit("Configure", {{".regraft.toml", project}});
    head_ = change();
  }
  CommitId change() { return commit("Change", {{"a.c", std::to_string(++changes_)}}); }

  Verification run(VerifyRequest request = {}) {
    if (request.head.empty()) request.head = head_;
    farm_.forget_work();
    return verify(clone_, store_, farm_, {}, request);
  }

  // "regression: b regression", with every test that did not pass.
  static std::string summary(const Verification& run) {
    std::string text = std::string(name_of(run.conclusion)) + ":";
    for (const TestVerdict& test : run.tests) {
      text += fmt::format(" {} {}", test.id, name_of(test.verdict));
    }
    return text;
  }
  static bool says(const Verification& run, std::string_view words) {
    return std::ranges::any_of(run.left_out,
                               [&](const Omission& gap) { return contains(gap.reason, words); });
  }
  std::string parts_on(const CommitId& commit) const {
    std::multiset<std::string> parts;
    for (const Work& work : farm_.done("part", commit)) parts.insert(join(work.tests, ""));
    return join(std::vector<std::string>(parts.begin(), parts.end()), " ");
  }
  static bool runs(const Work& work, const std::string& test) {
    return std::ranges::count(work.tests, test) > 0;
  }

  int changes_ = 0;
  CommitId base_;
  CommitId head_;
};

TEST_F(Shards, RunEachTestOnceOnOneBuildAndOnlyListBase) {
  farm_.durations = {{"a", 9s}, {"b", 8s}, {"c", 7s}, {"d", 6s},
                     {"e", 4s}, {"f", 3s}, {"g", 2s}, {"h", 1s}};
  const Verification first = run();
  EXPECT_EQ(summary(first), "passed:");
  EXPECT_EQ(first.counts()[Verdict::kPassed], 8);
  EXPECT_NE(first.platforms.at(0).runner, "builder");
  EXPECT_EQ(parts_on({}), "ab cd ef gh");
  EXPECT_TRUE(farm_.done("run").empty());
  EXPECT_EQ(farm_.done("list", base_).size(), 1U);
  EXPECT_EQ(std::ranges::count(farm_.done("build"), "builder", &Work::runner), 2);
  EXPECT_EQ(farm_.done("build").size(), 2U);

  EXPECT_EQ(summary(run({change()})), "passed:");
  EXPECT_EQ(parts_on({}), "ah bg cf de") << "the durations are on record";
  EXPECT_EQ(farm_.done("build").size(), 1U) << "and so are base's tests";
}

TEST_F(Shards, AreNoMoreThanTheDevices) {
  farm_.devices.resize(2);
  EXPECT_EQ(summary(run()), "passed:");
  EXPECT_EQ(parts_on({}), "abcd efgh");
}

TEST_F(Shards, TheResultSaysWhereTheWorkWasDone) {
  farm_.devices.resize(2);
  std::promise<void> second;
  farm_.before = [&, started = second.get_future().share()](const Work& work) {
    if (runs(work, "h")) second.set_value();
    if (!runs(work, "a")) return;
    EXPECT_EQ(started.wait_for(1min), std::future_status::ready);
  };
  EXPECT_EQ(load_verification(store_, run().run).platforms.at(0).placement,
            "built on builder; suite unit split into 2 shards on d0, d1");

  farm_.before = {};
  farm_.devices.resize(1);
  configure(std::string(kApart) + kTwoWhole);
  EXPECT_EQ(run().platforms.at(0).placement, "built on builder");
  configure(std::string(kInPlace) + kTwoWhole);
  EXPECT_EQ(run().platforms.at(0).placement, "");
}

TEST_F(Shards, BuildForThemselvesWithoutBuildNeeds) {
  configure(std::string(kInPlace) + kSplit);
  farm_.code[head_] = {.tests = {"a", "b", "c", "d"}, .failing = {"c"}};
  farm_.code[base_].tests = {"a", "b", "c", "d", "z"};
  EXPECT_EQ(summary(run()), "regression: c regression z inconclusive");
  EXPECT_EQ(std::ranges::count(farm_.done("build"), "builder", &Work::runner), 0);
}

TEST_F(Shards, SuitesGoSideBySideOnOneBuild) {
  for (const char* platform : {kApart, kInPlace}) {
    configure(std::string(platform) + kTwoWhole);
    std::array<std::promise<void>, 2> started;
    std::atomic<std::size_t> arrivals = 0;
    farm_.before = [&](const Work& work) {
      if (work.what != "run" || work.commit != head_) return;
      const std::size_t own = arrivals++;
      started.at(own).set_value();
      EXPECT_EQ(started.at(1 - own).get_future().wait_for(1min), std::future_status::ready);
    };
    EXPECT_EQ(run().counts()[Verdict::kPassed], 16);
    EXPECT_EQ(farm_.done("build", head_).size(), platform == kApart ? 1U : 2U);
  }
}

TEST_F(Shards, GiveUpTheDeviceWhileBaseBuildsAndThenCompareAfresh) {
  ASSERT_EQ(summary(run()), "passed:");
  const CommitId next = change();
  farm_.code[next].failing = {"c"};
  farm_.before = [&](const Work& work) {
    if (work.what != "build" || work.commit != head_) return;
    EXPECT_TRUE(farm_.wait_until_devices_are_free());
  };
  const Verification result = run({next});
  EXPECT_EQ(summary(result), "regression: c regression");
  EXPECT_EQ(parts_on({}), "ab cd ef gh");
  EXPECT_EQ(farm_.done("build").size(), 2U);

  const std::vector<Work> parts = farm_.done("part");
  const Work first = *std::ranges::find_if(parts, [](const Work& work) { return runs(work, "c"); });
  const std::vector<Work> reruns = farm_.done("run");
  EXPECT_EQ(std::ranges::count(reruns, first.runner, &Work::runner), std::ssize(reruns));
  EXPECT_EQ(std::ranges::count(reruns, reruns.at(0).lease, &Work::lease), std::ssize(reruns));
  EXPECT_NE(reruns.at(0).lease, first.lease);
  EXPECT_GE(farm_.done("run", next).size(), 5U) << "the second lease alone must prove it";
}

TEST_F(Shards, ALostOneIsRedoneAloneWithNoNewBuild) {
  std::atomic<int> losses = 1;
  farm_.before = [&](const Work& work) {
    if (runs(work, "e") && losses-- > 0) throw runner::RunnerFault(work.runner, "it was killed");
  };
  const Verification moved = run();
  EXPECT_EQ(summary(moved), "passed:");
  EXPECT_TRUE(says(moved, "it was killed"));
  EXPECT_EQ(parts_on({}), "ab cd ef gh");
  EXPECT_EQ(farm_.done("build", head_).size(), 1U);

  losses = 3;
  const Verification lost = run();
  EXPECT_EQ(summary(lost), "undecided: (suite) infrastructure");
  EXPECT_EQ(lost.counts()[Verdict::kPassed], 6);
}

TEST_F(Shards, ALostBuilderOrArtifactCostsOnlyABuild) {
  farm_.builders = {"dying", "builder"};
  std::atomic<bool> is_damaged = true;
  farm_.before = [&](const Work& work) {
    if (work.runner == "dying") throw runner::RunnerFault(work.runner, "it was killed");
    if (runs(work, "e") && is_damaged.exchange(false)) {
      throw runner::ArtifactLost(work.commit.hex(), "a block is damaged");
    }
  };
  const Verification rebuilt = run();
  EXPECT_EQ(summary(rebuilt), "passed:");
  EXPECT_TRUE(says(rebuilt, "made again: a block is damaged")) << "no runner is blamed";
  EXPECT_EQ(parts_on({}), "ab cd ef gh");
  EXPECT_EQ(farm_.done("build", head_).size(), 2U);

  farm_.builders = {"dying"};
  EXPECT_EQ(summary(run()), "undecided: (suite) infrastructure");
  farm_.builders.clear();
  EXPECT_TRUE(says(run(), "no runner has the label compiler, for its build"));
}

TEST_F(Shards, ABuildThatCannotTravelIsUndecided) {
  farm_.before = [](const Work& work) {
    if (runs(work, "e")) throw runner::CannotTravel("it links to a missing library");
  };
  const Verification result = run();
  EXPECT_EQ(summary(result), "undecided:");
  EXPECT_TRUE(says(result, "missing library"));
}

TEST_F(Shards, ABrokenBuildTakesNoDeviceAndIsTriedOnceForAll) {
  farm_.code[head_].builds = false;
  EXPECT_EQ(summary(run()), "regression: (build) regression");
  EXPECT_TRUE(farm_.done("list").empty());

  const CommitId mended = change();
  farm_.code[mended].failing = {"a", "c"};
  const Verification result = run({mended});
  EXPECT_EQ(summary(result), "undecided: a inconclusive c inconclusive");
  EXPECT_TRUE(says(result, "base does not build"));
  EXPECT_EQ(farm_.done("build", head_).size(), 1U);
}

TEST_F(Shards, KeepTheConditionsOfAValidVerdict) {
  struct Row {
    const char* what;
    FakeFarm::Code head;
    FakeFarm::Code base;
    const char* summary;
  };
  const FakeFarm::Code fewer{.tests = {"a", "b", "c", "d", "e", "f", "g"}};
  const std::vector<Row> rows = {
      {"vanished", fewer, {}, "undecided: h inconclusive"},
      {"vanished, and base cannot list", fewer, {.lists = false}, "undecided: h inconclusive"},
      {"vanished, and base skips it", fewer, {.skipping = {"h"}}, "passed:"},
      {"new and failing", {.failing = {"h"}}, fewer, "regression: h regression"},
      {"newly skipped", {.skipping = {"c"}}, {}, "undecided: c inconclusive"},
      {"an old failure", {.failing = {"c"}}, {.failing = {"c"}}, "passed: c preexisting"},
      {"never run", {.passed_over = {"c"}}, {.passed_over = {"c"}}, "undecided: c inconclusive"},
      {"polluted", {.victims = {{"d", "c"}}}, {}, "regression: d regression"},
      {"no report", {.eats_report = "c"}, {}, "regression: (suite) regression"},
      {"none on base either",
       {.eats_report = "c"},
       {.eats_report = "c"},
       "undecided: (suite) inconclusive"},
      {"run in every shard", {.ignores_selection = true}, {}, "undecided:"},
      {"no listing", {.failing = {"c"}, .lists = false}, {}, "regression: c regression"}};
  for (const Row& row : rows) {
    const CommitId base = change();
    const CommitId head = change();
    farm_.code[head] = row.head;
    farm_.code[base] = row.base;
    // Untrusted, so that no row is history for the next.
    EXPECT_EQ(summary(run({.head = head, .trusted = false})), row.summary) << row.what;
  }
}

TEST_F(Shards, NoticeAVanishedTestByTheRecordAndTellARemovedOne) {
  farm_.code[head_].tests = {"a", "Old.wide", "Other.wide", "Ops.dropped"};
  farm_.code[base_] = farm_.code[head_];
  const CommitId written = commit("Write", {{"t.c", "TEST(Ops, dropped)\n"}});
  farm_.code[written] = farm_.code[head_];
  const CommitId thinned = commit("Thin out", {{"t.c", "\n"}});
  farm_.code[thinned].tests = {"a", "Other.wide"};
  for (const bool is_on_record : {false, true}) {
    if (is_on_record) {
      ASSERT_EQ(summary(run({written})), "passed:");
    }
    const Verification result = run({thinned});
    EXPECT_EQ(summary(result), "undecided: Old.wide inconclusive") << "it did not move to Other";
    EXPECT_TRUE(says(result, "1 test that the change removes or renames, such as Ops.dropped"));
    EXPECT_EQ(farm_.done("build", written).empty(), is_on_record);
  }
}

TEST_F(Shards, AGpuSuiteMustRunSomeTestInSomeShard) {
  farm_.gpus = {{"amd", "MI300X", "gfx942", 64}};
  farm_.code[head_].skipping = farm_.code[base_].skipping = {"a", "b", "c", "d", "e", "f", "g"};
  EXPECT_EQ(run({.head = head_, .trusted = false}).conclusion, Conclusion::kPassed);
  farm_.code[head_].skipping.insert("h");
  farm_.code[base_].skipping.insert("h");
  EXPECT_TRUE(says(run(), "every test skipped on MI300X"));
}

TEST_F(Shards, ProveAFix) {
  farm_.code[base_].failing = {"g"};
  EXPECT_EQ(summary(run({.head = head_, .prove = true})), "passed: g fixed");
  EXPECT_EQ(parts_on(base_), "ab cd ef gh");
}

TEST_F(Shards, AFailureThatNeedsItsSuiteIsLookedForInTheWholeOfIt) {
  farm_.code[head_].victims = {{"d", "c"}};
  farm_.durations = {{"a", 1s}, {"b", 1s}, {"c", 9s}};
  const Verification first = run();
  ASSERT_TRUE(first.tests.at(0).batch_only);
  EXPECT_EQ(summary(run({.head = head_, .failed_in = first.run})), "regression: d regression");
}

TEST_F(Shards, ASuiteStaysWholeWhileAFailureIsKnownToNeedIt) {
  const CommitId amended = commit("Amend", {{"b.c", "1"}});
  farm_.code[head_].victims = farm_.code[amended].victims = {{"d", "c"}};
  farm_.durations = {{"a", 1s}, {"b", 1s}, {"c", 9s}};  // These would part c from d.
  ASSERT_TRUE(run().tests.at(0).batch_only);
  const Verification again = run({.head = amended, .base = base_});
  EXPECT_EQ(summary(again), "regression: d regression");
  EXPECT_TRUE(says(again, "since d failed only with its suite in run 1"));

  const auto parts_for = [&](const CommitId& head) {
    return plan_verification(clone_, store_, farm_, {head}).platforms.at(0).suites.at(0).parts;
  };
  const CommitId other = change();
  for (int runs = 0; runs < 20; ++runs) {
    EXPECT_EQ(parts_for(other), 1);
    ASSERT_EQ(run({.head = other, .base = base_}).conclusion, Conclusion::kPassed);
  }
  EXPECT_EQ(parts_for(other), 4);
  EXPECT_EQ(parts_for(head_), 1);
}

TEST_F(Shards, TellTheFirstRegressionWhileTheRestGoesOn) {
  farm_.code[head_].failing = {"a", "c"};
  std::promise<void> told;
  farm_.before = [&, news = told.get_future().share()](const Work& work) {
    if (!runs(work, "h")) return;
    EXPECT_EQ(news.wait_for(1min), std::future_status::ready);
  };
  int calls = 0;
  const auto on_regression = [&](RunId id, const TestVerdict& test) {
    const Verification stored = load_verification(store_, id);
    EXPECT_EQ(stored.state, RunState::kRunning);
    EXPECT_EQ(summary(stored), "undecided: " + test.id + " regression");
    if (++calls == 1) told.set_value();
  };
  const Verification result = run({.head = head_, .on_regression = on_regression});
  EXPECT_EQ(summary(result), "regression: a regression c regression");
  EXPECT_EQ(result.counts()[Verdict::kRegression], 2);
  EXPECT_EQ(calls, 1);

  for (const char* test : {"a", "c"}) {
    static_cast<void>(
        waive(store_, {.run = result.run, .test = test, .author = "ann", .reason = "meant"}));
  }
  EXPECT_EQ(run({.head = head_, .on_regression = on_regression}).conclusion, Conclusion::kPassed);
  EXPECT_EQ(calls, 1) << "a waived one is no news";
}

TEST_F(Shards, ABisectionBuildsApartAndKeepsToOneDevice) {
  const std::vector<CommitId> line = {change(), change(), change(), change()};
  farm_.code[line[2]].failing = farm_.code[line[3]].failing = {"c"};
  farm_.before = [&](const Work& work) {
    if (work.what != "build") return;
    EXPECT_EQ(work.runner, "builder");
    EXPECT_TRUE(farm_.wait_until_devices_are_free());
  };
  EXPECT_EQ(bisect(clone_, store_, farm_, {}, {"c", head_, line[3]}).culprit, line[2]);
  const std::vector<Work> attempts = farm_.done("run");
  EXPECT_EQ(std::ranges::count(attempts, "d0", &Work::runner), std::ssize(attempts));
  for (const CommitId& commit : line) EXPECT_LE(farm_.done("build", commit).size(), 1U);
}

}  // namespace
}  // namespace regraft::flow
