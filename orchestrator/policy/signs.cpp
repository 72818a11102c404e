#include "policy/signs.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace regraft::policy {
namespace {

constexpr double kWorthSaying = 0.15;

struct SignRule {
  Sign sign;
  double weight;
  std::string_view text;        // "{}" stands for the detail.
  std::string_view opposite{};  // For a negative strength.
};

// docs/figures.md says how the weights were fitted.
constexpr std::array<SignRule, 39> kSignRules = {{
    {Sign::kWentToSibling, 3.0, "it went to {}"},
    {Sign::kAmendsHeld, 1.47, "it amends {}"},
    {Sign::kAmendsAbsent, -0.98, "it amends {}, which the branch lacks"},
    {Sign::kReverts, 0.36, "it reverts an earlier change"},
    {Sign::kSameSubject, -3.0, "the branch's {} has the same subject"},
    {Sign::kAsksForBackport, 1.53, "its message says \"{}\""},
    {Sign::kSecurity, 0.61, "it speaks of security (\"{}\")"},
    {Sign::kHarm, 0.18, "it speaks of a fault (\"{}\")"},
    {Sign::kRegression, 0.33, "it speaks of a regression (\"{}\")"},
    {Sign::kIssue, 0.32, "it names a bug report"},
    {Sign::kExplained, 0.34, "its message explains it at length"},
    {Sign::kFixWords, 0.51, "its subject says \"{}\""},
    {Sign::kGuardWords, 0.37, "its subject reads like a correction (\"{}\")"},
    {Sign::kUpdateWords, 0.46, "its subject reads like an update (\"{}\")"},
    {Sign::kFeatureWords, -0.15, "its subject reads like a feature (\"{}\")"},
    {Sign::kTidyWords, -0.38, "its subject reads like a clean-up (\"{}\")"},
    {Sign::kTypoWords, -0.15, "it is about wording (\"{}\")"},
    {Sign::kPullFixes, 0.48, "its pull request is called a fix"},
    {Sign::kBesideAFix, 0.19, "it landed together with a fix"},
    {Sign::kSeries, -0.62, "it is one of a series of {}"},
    {Sign::kFixFragment, 0.93, "its changelog entry calls it a fix"},
    {Sign::kOtherFragment, -0.80, "its changelog entry is not a fix's"},
    {Sign::kWithTests, 0.31, "it comes with a test"},
    {Sign::kWithDocuments, -0.25, "it changes documentation along with code"},
    {Sign::kOnlyTests, -0.21, "it changes tests and no code"},
    {Sign::kOnlyDocuments, -0.02, "it only changes documentation"},
    {Sign::kOnlyTooling, -0.38, "it only changes tooling"},
    {Sign::kNewFiles, -0.29, "it adds source files"},
    {Sign::kFilesAbsent, -1.03, "the branch lacks {}"},
    {Sign::kLinesHeld, 0.45, "the branch has the lines that it changes"},
    {Sign::kLinesAbsent, -0.16, "the branch lacks lines that it changes"},
    {Sign::kLarge, -0.41, "it changes {}"},
    {Sign::kDeletes, -0.38, "it mostly deletes"},
    {Sign::kOvertaken, -1.87, "the branch took {} and not this one"},
    {Sign::kOld, -1.18, "it landed before the branch's last release"},
    {Sign::kLikePaths, 0.68, "changes to {} were often taken", "changes to {} were seldom taken"},
    {Sign::kLikeWords, 0.75, "commits that say \"{}\" were often taken",
     "commits that say \"{}\" were seldom taken"},
    {Sign::kLikeAuthor, 1.02, "its author's commits were often taken",
     "its author's commits were seldom taken"},
    {Sign::kLikeKind, 0.10, "commits of its kind were often taken",
     "commits of its kind were seldom taken"},
}};

constexpr bool rules_are_in_order() {
  for (std::size_t index = 0; index < kSignRules.size(); ++index) {
    if (static_cast<std::size_t>(kSignRules.at(index).sign) != index) return false;
  }
  return kSignRules.back().sign == Sign::kLikeKind;
}
static_assert(rules_are_in_order());

const SignRule& rule_of(Sign sign) { return kSignRules.at(static_cast<std::size_t>(sign)); }

double share_of(const SeenSign& seen) { return rule_of(seen.sign).weight * seen.strength; }

}  // namespace

double score_of(const std::vector<SeenSign>& signs) {
  double score = 0;
  for (const SeenSign& seen : signs) score += share_of(seen);
  return score;
}

Rating rate(std::vector<SeenSign> signs) {
  Rating rating{score_of(signs)};
  std::ranges::stable_sort(signs, std::greater(),
                           [](const SeenSign& seen) { return std::abs(share_of(seen)); });
  for (const SeenSign& seen : signs) {
    const double share = share_of(seen);
    if (std::abs(share) < kWorthSaying) break;
    const SignRule& rule = rule_of(seen.sign);
    (share > 0 ? rating.reasons : rating.doubts)
        .push_back(replace_all(seen.strength > 0 ? rule.text : rule.opposite, "{}", seen.detail));
  }
  return rating;
}

}  // namespace regraft::policy
