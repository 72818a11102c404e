// The sequential rule: from the attempts so far to a verdict, or to the next attempt to make.
#pragma once

#include <optional>
#include <string>

#include "triage/evidence.hpp"

namespace regraft::triage {

inline constexpr int kConfirmations = 3;  // Attempts that show a result is no accident.

struct Budget {
  int reruns = 100;     // For one test, both sides together.
  int batch_runs = 18;  // Of its batch on a noisy day, on each side, the first included.
};

// Why a test has its verdict.
enum class Ground {
  kNoFailure,
  kFixed,
  kSkipped,
  kNewlySkipped,
  kSkippedToday,   // By both sides, though it passed at base before.
  kSkipUnchecked,  // Nothing shows what base does.
  kMissing,        // Base has it and head does not.
  kUnknown,        // Neither has it.
  kNoResult,
  kRunnerFailed,
  kUnfitMachine,
  kPerhapsUnfit,
  kHidden,    // Both sides fail in a way that hides the result.
  kNeverRan,  // On both sides, an import error or a fixture keeps it from running.
  kNeverRanOnHead,
  kWrongCode,
  kMachineChanged,  // Both sides fail, though it passed at base before.
  kBaseUnbuildable,
  kNewTest,
  kNewlyEnabled,
  kWorse,
  kMuchWorse,  // Both sides fail, and head by far more.
  kCrashesAlike,
  kNeedsItsSuite,
  kNoWorse,
  kSameFailure,
  kDifferentFailure,
  kPassedOnRetry,  // These two are for imported results.
  kNotRerun,
  kUnsettled,
};

struct Decision {
  // While there is a `next`, these say what holds if no more attempts are made.
  Verdict verdict = Verdict::kInconclusive;
  Ground ground = Ground::kUnsettled;
  std::optional<Rerun> next{};
  std::optional<double> odds{};
  bool batch_only = false;  // The failure depends on the tests that run with it.

  [[nodiscard]] Decision asking(Subject subject, Setting setting) const;
};

[[nodiscard]] Decision judge(const Evidence& evidence, const Budget& budget = {});

// For results that another CI reported, where nothing can be rerun: history stands in for base.
// The test went wrong at least once; `last` is its last outcome, skips apart.
[[nodiscard]] Decision judge_imported(const Evidence& evidence, Outcome last);

// The decision with its counts and its sentence. The caller adds where it ran and what it said.
[[nodiscard]] TestVerdict explain(const std::string& id, const Evidence& evidence,
                                  const Decision& decision);

}  // namespace regraft::triage
