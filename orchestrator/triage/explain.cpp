// The sentence that goes with each decision of the rule.
#include <fmt/core.h>

#include "triage/rule.hpp"

namespace regraft::triage {
namespace {

std::string of(Tally tally) { return fmt::format("{} of {}", tally.failures, tally.runs); }

std::string both_sides(const TestVerdict& test) {
  std::string text = fmt::format("failed {} runs on head", of(test.head));
  if (test.base.runs > 0) text += fmt::format(" and {} on base", of(test.base));
  if (test.history.runs > 0) text += fmt::format(", against {} stored for base", of(test.history));
  return test.batch_only ? "with the rest of its suite it " + text : "it " + text;
}

std::string how_much_worse(const Evidence& e) {
  const Severity& head = e.head.worst;
  const Severity& base = e.base.failures.empty() ? e.history.worst : e.base.worst;
  if (is_much_worse({.mismatches = head.mismatches}, base)) {
    return fmt::format(", in {} elements against {}", head.mismatches.value_or(0),
                       base.mismatches.value_or(0));
  }
  if (is_much_worse({.difference = head.difference}, base)) {
    return fmt::format(", off by {:.3g} against {:.3g}", head.difference.value_or(0),
                       base.difference.value_or(0));
  }
  return ", in more assertions or subtests";
}

std::string sentence(Ground ground, const TestVerdict& test, const Evidence& evidence) {
  constexpr std::string_view kMend =
      "The machine has changed: mend its drivers, packages or services, or quarantine the test.";
  const std::string counts = both_sides(test);
  switch (ground) {
    case Ground::kNoFailure:
      return "It did not fail on head.";
    case Ground::kFixed:
      return fmt::format("The change fixes it: {}.", counts);
    case Ground::kSkipped:
      return "It skipped itself.";
    case Ground::kNewlySkipped:
      return "It passes on base, and head skips it.";
    case Ground::kSkippedToday:
      return fmt::format("It passed at this base before, and both sides skip it today. {}", kMend);
    case Ground::kSkipUnchecked:
      return "Head skips it, and the budget ran out before base showed whether it does too.";
    case Ground::kMissing:
      return "Base runs this test, and head has no result for it: make head run it, or waive it if "
             "it is meant to go.";
    case Ground::kUnknown:
      return "Neither head nor base runs this test.";
    case Ground::kNoResult:
      return test.head.runs == 0
                 ? "It gave no result on head."
                 : fmt::format("Its reruns were skipped or gave no result: {}.", counts);
    case Ground::kRunnerFailed:
      return "The runner or its device kept failing while it ran.";
    case Ground::kUnfitMachine:
      return fmt::format("The machine cannot run it on either side: {}.", counts);
    case Ground::kPerhapsUnfit:
      return fmt::format("The machine may be unfit for it, and base does not run it: {}.", counts);
    case Ground::kHidden:
      return fmt::format("Both sides fail in a way that hides the result: {}.", counts);
    case Ground::kNeverRan:
      return "An import error or a fixture keeps it from running on head and on base, so it says "
             "nothing of the change: mend that, take it out of the suite's `run`, or waive it.";
    case Ground::kNeverRanOnHead:
      return fmt::format(
          "An import error or a fixture keeps it from running on head, and not on base: {}.",
          counts);
    case Ground::kWrongCode:
      return "The suite ran code from outside the checkout, so its results say nothing of the "
             "change: put the checkout on PYTHONPATH, or install it in the platform's `build`, in "
             "an environment that has no editable install of your own.";
    case Ground::kMachineChanged:
      return fmt::format("It passed at this base before, and today {}. {}", counts, kMend);
    case Ground::kBaseUnbuildable:
      return fmt::format("Base does not build, so nothing shows whose fault it is: {}.", counts);
    case Ground::kNewTest:
      return fmt::format("The test is new, and {}.", counts);
    case Ground::kNewlyEnabled:
      return fmt::format("Base skips the test, and {}.", counts);
    case Ground::kWorse:
      return fmt::format("Head is worse than base: {}.", counts);
    case Ground::kMuchWorse:
      return fmt::format("Base fails too, but head fails by far more{}: {}.",
                         how_much_worse(evidence), counts);
    case Ground::kCrashesAlike:
      return fmt::format("It crashes as do other tests that the change broke: {}.", counts);
    case Ground::kNeedsItsSuite:
      return fmt::format(
          "It fails only among its suite on head, and the budget ran out before enough runs of "
          "the suite: {}. Raise rerun_time or max_reruns.",
          counts);
    case Ground::kNoWorse:
      return fmt::format("It is flaky, and head is no worse: {}.", counts);
    case Ground::kSameFailure:
      return fmt::format("Base fails the same way: {}.", counts);
    case Ground::kDifferentFailure:
      return fmt::format("Head fails in a way that base does not: {}.", counts);
    case Ground::kPassedOnRetry:
      return fmt::format("It passed when it was retried: {}.", counts);
    case Ground::kNotRerun:
      return fmt::format("Only a rerun can show whose fault it is: {}.", counts);
    case Ground::kUnsettled:
      break;
  }
  return fmt::format("The budget ran out before the odds were decisive: {}.", counts);
}

}  // namespace

TestVerdict explain(const std::string& id, const Evidence& evidence, const Decision& decision) {
  const bool proved = decision.ground == Ground::kFixed && evidence.overlay.total().runs > 0;
  const Observations& base = proved ? evidence.overlay : evidence.base;
  TestVerdict test{.id = id,
                   .verdict = decision.verdict,
                   .head = decision.batch_only ? evidence.head.batch : evidence.head.total(),
                   .base = decision.batch_only ? base.batch : base.total(),
                   .odds = decision.odds,
                   .batch_only = decision.batch_only};
  if (decision.odds) test.history = evidence.history.about(evidence.head.signatures);
  // Show a failure that base does not share, if there is one.
  for (const auto& [signature, count] : evidence.head.signatures) {
    if (test.signature.empty() || !evidence.base.signatures.contains(signature))
      test.signature = signature;
  }
  test.reason = sentence(decision.ground, test, evidence);
  return test;
}

}  // namespace regraft::triage
