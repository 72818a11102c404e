#include "report/verification.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "report/forge_text.hpp"

namespace regraft::report {
namespace {

Verification finished(Conclusion conclusion, std::vector<TestVerdict> tests = {}) {
  return {.run = 41,
          .header = {.repository = "r", .head = CommitId(std::string(40, 'a'))},
          .state = RunState::kFinished,
          .conclusion = conclusion,
          .platforms = {{"cuda", false, Coverage::kTested, conclusion},
                        {"rocm", false, Coverage::kLeftOut}},
          .tests = std::move(tests)};
}

bool junit_fails(const Verification& run) {
  const std::string xml = verification_junit(run, {});
  return contains(xml, "<failure ") || contains(xml, "<error ");
}

TEST(Junit, FailsExactlyWhenTheRunDidNotPass) {
  TestVerdict test{"T", "unit", "cuda", Verdict::kRegression};
  EXPECT_TRUE(junit_fails(finished(Conclusion::kRegression, {test})));
  EXPECT_TRUE(junit_fails(finished(Conclusion::kUndecided)));
  test.excused = true;
  EXPECT_FALSE(junit_fails(
      finished(Conclusion::kPassed, {test, {"U", "unit", "cuda", Verdict::kPreexisting}})));
}

TEST(Junit, KeepsATestsTextAsText) {
  const std::string xml =
      verification_junit(finished(Conclusion::kPassed), {{"cuda", "unit", "Ops.add[\"a.b\"<&]"}});
  EXPECT_TRUE(contains(xml, R"(classname="Ops" name="add[&quot;a.b&quot;&lt;&amp;]")")) << xml;
}

TEST(VerificationMarkdown, KeepsToItsSizeWithTheAnswerAndTheGravestTest) {
  std::vector<TestVerdict> tests(2000, {"Flaky", "unit", "cuda", Verdict::kFlaky});
  tests.front() = {"@everyone", "unit", "cuda", Verdict::kRegression};
  const std::string text =
      verification_markdown(finished(Conclusion::kRegression, tests), "", 2000);
  EXPECT_LE(text.size(), 2000U);
  EXPECT_TRUE(contains(first_line(text), "**Regression**"));
  EXPECT_TRUE(contains(text, "`@everyone`")) << text;
  EXPECT_TRUE(contains(text, "more: see `regraft show 41`"));
}

TEST(VerificationMarkdown, FoldsATracebackBelowItsError) {
  TestVerdict test{"T", "unit", "cuda", Verdict::kRegression};
  test.message = "Traceback (most recent call last):\n  File \"t.py\"\nValueError: </details> @all";
  Verification run = finished(Conclusion::kRegression, {test});
  run.platforms.front().placement = "built on farm";
  std::string text = verification_markdown(run);
  EXPECT_TRUE(contains(text, "`ValueError: </details> @all`\n\n<details>")) << text;
  EXPECT_FALSE(contains(text.substr(0, text.find("<details>")), "Traceback"));
  EXPECT_TRUE(contains(text, "Traceback"));
  EXPECT_TRUE(contains(text, "`cuda`: `built on farm`"));
  run.tests.front().message = "one line";
  run.platforms.front().placement = std::string(300, 'x');
  text = verification_markdown(run);
  EXPECT_TRUE(contains(text, "one line") && !contains(text, "<details>") && !contains(text, "xx"));
}

TEST(NextSteps, OfferAWaiverOnlyWhereATestBlocks) {
  TestVerdict test{"a b", "unit", "cuda", Verdict::kRegression};
  EXPECT_EQ(next_steps(finished(Conclusion::kPassed)), "");
  const std::string undecided = next_steps(finished(Conclusion::kUndecided));
  EXPECT_TRUE(contains(undecided, "/regraft rerun") && !contains(undecided, "waive"));
  EXPECT_TRUE(contains(next_steps(finished(Conclusion::kRegression, {test})),
                       "`/regraft waive \"a b\" REASON`"));
  test.id = "a`\n/regraft cancel";
  EXPECT_TRUE(contains(next_steps(finished(Conclusion::kRegression, {test, test})),
                       "waive TEST REASON`. For several"));
}

TEST(Statuses, SayWhatWasExcusedAsTheCommentDoes) {
  TestVerdict test{"T", "unit", "cuda", Verdict::kRegression};
  test.excused = true;
  const Verification run = finished(Conclusion::kPassed, {test, test, test});
  for (const CommitStatus& status : statuses_of(run, "regraft", "")) {
    EXPECT_TRUE(status.description.starts_with("passed, with 3 failures excused"));
  }
  EXPECT_TRUE(contains(verification_markdown(run), "**Passed, with 3 failures excused**"));
}

TEST(VerificationJson, HasWholeIdsAndNullForWhatIsAbsent) {
  const Json json = verification_json(finished(Conclusion::kPassed));
  EXPECT_EQ(json.at("head"), std::string(40, 'a'));
  EXPECT_TRUE(json.at("base").is_null());
}

TEST(Statuses, AreGreenOnlyForAPassAndSkipAPlatformThatWasLeftOut) {
  using State = CommitStatus::State;
  for (const auto& [conclusion, state] : {std::pair{Conclusion::kPassed, State::kSuccess},
                                          {Conclusion::kRegression, State::kFailure},
                                          {Conclusion::kUndecided, State::kError}}) {
    std::map<std::string, State> states;
    for (const CommitStatus& status : statuses_of(finished(conclusion), "regraft", ""))
      states[status.context] = status.state;
    EXPECT_EQ(states, (std::map<std::string, State>{{"regraft", state}, {"regraft/cuda", state}}));
  }
}

}  // namespace
}  // namespace regraft::report
