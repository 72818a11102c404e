// The signs by which a commit is a likely backport, what each weighs, and how it reads.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regraft::policy {

enum class Sign {
  // What it says of other commits, and where else it went.
  kWentToSibling,
  kAmendsHeld,
  kAmendsAbsent,
  kReverts,
  kSameSubject,
  // Its message.
  kAsksForBackport,
  kSecurity,
  kHarm,
  kRegression,
  kIssue,
  kExplained,
  kFixWords,
  kGuardWords,
  kUpdateWords,
  kFeatureWords,
  kTidyWords,
  kTypoWords,
  // The pull request that it is part of.
  kPullFixes,
  kBesideAFix,
  kSeries,
  // Its files.
  kFixFragment,
  kOtherFragment,
  kWithTests,
  kWithDocuments,
  kOnlyTests,
  kOnlyDocuments,
  kOnlyTooling,
  kNewFiles,
  kFilesAbsent,
  // Its lines.
  kLinesHeld,
  kLinesAbsent,
  kLarge,
  kDeletes,
  // What the branch's maintainers have done so far.
  kOvertaken,
  kOld,
  kLikePaths,
  kLikeWords,
  kLikeAuthor,
  kLikeKind,
};

struct SeenSign {
  Sign sign;
  double strength = 1;   // Negative only for the last four, which go both ways.
  std::string detail{};  // What its wording quotes.
};

struct Rating {
  double score = 0;                    // Log odds, less those of a commit with no signs.
  std::vector<std::string> reasons{};  // The weightiest first. Slight ones are left out.
  std::vector<std::string> doubts{};
};

[[nodiscard]] double score_of(const std::vector<SeenSign>& signs);
[[nodiscard]] Rating rate(std::vector<SeenSign> signs);

}  // namespace regraft::policy
