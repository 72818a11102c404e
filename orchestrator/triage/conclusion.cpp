#include "triage/conclusion.hpp"

#include <algorithm>

namespace regraft::triage {
namespace {

Conclusion graver(Conclusion a, Conclusion b) {
  if (a == Conclusion::kRegression || b == Conclusion::kRegression) return Conclusion::kRegression;
  return a == Conclusion::kPassed ? b : a;
}

Conclusion conclusion_of(const PlatformResult& platform, const Verification& verification) {
  Conclusion conclusion =
      platform.coverage == Coverage::kIncomplete ? Conclusion::kUndecided : Conclusion::kPassed;
  for (const Omission& omission : verification.left_out) {
    if (omission.blocks && (omission.platform.empty() || omission.platform == platform.name)) {
      conclusion = Conclusion::kUndecided;
    }
  }
  for (const TestVerdict& test : verification.tests) {
    if (test.platform != platform.name || !blocks(test)) continue;
    conclusion = graver(conclusion, test.verdict == Verdict::kRegression ? Conclusion::kRegression
                                                                         : Conclusion::kUndecided);
  }
  return conclusion;
}

}  // namespace

void conclude(Verification& verification) {
  bool has_evidence = false;
  Conclusion overall = Conclusion::kPassed;
  for (PlatformResult& platform : verification.platforms) {
    if (platform.coverage == Coverage::kLeftOut) {
      platform.conclusion = Conclusion::kUndecided;
      continue;
    }
    has_evidence = true;
    platform.conclusion = conclusion_of(platform, verification);
    overall = graver(overall, platform.conclusion);
  }
  if (!has_evidence || verification.state == RunState::kInterrupted ||
      std::ranges::any_of(verification.left_out, &Omission::blocks)) {
    overall = graver(overall, Conclusion::kUndecided);
  }
  verification.conclusion = overall;
}

}  // namespace regraft::triage
