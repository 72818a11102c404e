#include "triage/build_rule.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

namespace regraft::triage {
namespace {

constexpr const char* kSyntax = "/w/src/a.c:5:3: error: 'new_api' undeclared";
constexpr const char* kNetwork = "curl: (56) Recv failure: Connection reset by peer";
constexpr const char* kRace = "a.c:1:10: error: gen.h: No such file or directory";

struct BuildsJudged {
  Verdict verdict;
  int builds;

  friend bool operator==(BuildsJudged, BuildsJudged) = default;
};

// `error_of` gives the error of the nth build of either side, or nothing where it succeeds.
BuildsJudged judged_builds(const std::function<std::string(Side, int)>& error_of) {
  Builds head;
  Builds base;
  BuildDecision decision{.next = Side::kHead};
  int builds = 0;
  for (; decision.next; decision = judge_build(head, base, 100)) {
    const std::string error = error_of(*decision.next, builds++);
    std::optional<Attempt> failure;
    if (!error.empty()) failure = Attempt{{"(build)", Outcome::kFailed, {}, error}};
    (decision.next == Side::kHead ? head : base).add(failure);
  }
  EXPECT_TRUE(decision.verdict != Verdict::kFlaky || !head.last_failed);
  return {decision.verdict, builds};
}

BuildsJudged judged_builds(const char* on_head, const char* on_base) {
  return judged_builds([&](Side side, int) { return side == Side::kHead ? on_head : on_base; });
}

TEST(BuildRule, AnErrorInTheSourceTakesThreeBuilds) {
  for (const char* error :
       {kSyntax, "k.cu(12): error: identifier \"x\" is undefined",
        "a.c:(.text+0x5): undefined reference to `f'", "sh: 1: ./b.sh: Permission denied",
        "bash: line 1: ./configure: Permission denied",
        "./b.sh: 4: Syntax error: end of file unexpected",
        "Makefile:2: *** missing separator.  Stop.", "  Unknown CMake command \"add_libary\".",
        "SyntaxError: invalid syntax", "error[E0308]: mismatched types"}) {
    EXPECT_EQ(judged_builds(error, ""), (BuildsJudged{Verdict::kRegression, 3})) << error;
  }
}

TEST(BuildRule, AnyOtherFailureTakesAsManyAttemptsAsATest) {
  for (const char* error :
       {kNetwork, kRace, "exit status 1", "sh: 1: ./half_linked: Permission denied",
        "sh: 1: /mnt/tools/env.sh: Permission denied"}) {
    EXPECT_EQ(judged_builds(error, ""), (BuildsJudged{Verdict::kRegression, 12})) << error;
  }
  const auto moving = [](Side side, int n) {
    return side == Side::kHead ? "a.c:" + std::to_string(n) + ": error: stray byte" : "";
  };
  EXPECT_EQ(judged_builds(moving).builds, 12);
}

TEST(BuildRule, FailedDownloadsAreNoRegression) {
  EXPECT_EQ(judged_builds([](Side, int n) { return n == 0 || n == 2 ? kNetwork : ""; }),
            (BuildsJudged{Verdict::kFlaky, 5}));
  EXPECT_EQ(judged_builds([](Side, int n) { return n < 4 ? kNetwork : ""; }).verdict,
            Verdict::kFlaky);
}

TEST(BuildRule, NeitherSideBuilds) {
  EXPECT_EQ(judged_builds(kSyntax, kSyntax), (BuildsJudged{Verdict::kInconclusive, 2}));
  EXPECT_EQ(judged_builds(kNetwork, kNetwork), (BuildsJudged{Verdict::kInconclusive, 6}));
}

TEST(BuildRule, RarelyBlamesChance) {
  std::mt19937_64 random(3);  // NOLINT(cert-msc*): the test must repeat.
  int blamed = 0;
  for (int draw = 0; draw < 2000; ++draw) {
    const auto even = [&](Side, int n) { return n == 0 || random() % 2 == 0 ? kRace : ""; };
    blamed += judged_builds(even).verdict == Verdict::kRegression ? 1 : 0;
  }
  EXPECT_LE(blamed, 6);
}

}  // namespace
}  // namespace regraft::triage
