#include "git/history/provenance.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"
#include "git/history/edits.hpp"
#include "git/history/history.hpp"

namespace regraft::git {
namespace {

std::string landing_label(std::string_view message, const Wordings& own = {}) {
  const std::optional<Landing> landing = landing_of(message, own);
  if (!landing) return "";
  const PullName& pull = landing->pull;
  return fmt::format("{}{}{}", pull.repo, pull.numbered_apart ? '!' : '#', pull.number);
}

TEST(Provenance, LandingsAsToolsWordThem) {
  for (const auto& [message, label] : std::vector<std::pair<std::string, std::string>>{
           {"Auto merge of #11 - a:b, r=c", "#11"},
           {"Auto merge of A/b#12 - a:b, r=c", "a/b#12"},
           {"Rollup merge of #13 - a:b, r=c", "#13"},
           {"Merge a/b#14: Mend it", "a/b#14"},
           {"Merge pull request 'Mend' (!15) from a into main", "!15"},
           {"Merge branch 'a'\n\nSee merge request group/a/b!16", "a/b!16"},
           {"Mend\n\nPart-of: <https://example.com/g/a/b/-/merge_requests/17>", "a/b!17"},
           {"Mend\n\nReviewed-on: https://example.com/c/a/b/+/18\nReviewed-by: x", "!18"},
           {"Mend\n\nReviewed-on: https://example.com/19", "!19"},
           {"[X-1] Mend\n\nCloses #20 from a/b.\n\nAuthored-by: x", "#20"},
           {"Merged PR 21: Mend", "#21"},
           {"Merged in a (pull request #22)", "#22"},
           {"Pull request #23: Mend", "#23"},
           {"Mend\n\n(Merged from https://example.com/a/b/pull/24)", "a/b#24"},
           {"Mend\n\nPR Close #25", "#25"},
           {"PR #26: Mend\n\nImported from GitHub PR https://example.com/a/b/pull/26", "a/b#26"},
           {"Sync (#9)\n\nImported from GitHub PR https://example.com/a/b/pull/26", "#9"},
           {"Mend\n\nCloses #27", ""},
           {"Merge #28 #29\n\n28: One\n29: Two", ""}}) {
    EXPECT_EQ(landing_label(message), label) << message;
  }
}

TEST(Provenance, OriginsAsToolsWordThem) {
  for (const char* line :
       {"(cherry picked from commit a/b@abcdef1)", "Rebased-From: ABCDEF1",
        "Upstream-commit: abcdef1", "(cherry picked from https://example.com/a/b/commit/abcdef1)",
        "Backport of commit abcdef1.", "(backported from commit abcdef1)",
        "[ Upstream commit abcdef1 ]", "backport of abcdef1",
        "This is a cherry-pick of abcdef1 from main."}) {
    EXPECT_EQ(join(origins_of(std::string("Mend\n\n") + line), " "), "abcdef1") << line;
  }
  EXPECT_EQ(join(origins_of("Mend\n\nRebased-From: abcdef1 abcdef2"), " "), "abcdef1 abcdef2");
  for (const char* prose :
       {"This needs a backport of abcdef1 first.", "This needs a\nbackport of abcdef1.",
        "Backport of abcdef1 will follow."}) {
    EXPECT_TRUE(origins_of(std::string("Mend\n\n") + prose).empty()) << prose;
  }
}

TEST(Provenance, AProjectsOwnWordingsComeFirst) {
  const Wordings own{compile_wordings({R"(^Review: R(\d+)$)", "(x*)"}),
                     compile_wordings({"^Taken-from: (.+)"})};
  EXPECT_EQ(landing_label("Mend (#1)\n\nReview: R2", own), "#2");
  EXPECT_EQ(landing_label("Mend (#1)", own), "#1");
  EXPECT_EQ(join(origins_of("Mend\n\nTaken-from: abcdef1, abcdef2", own), " "), "abcdef1 abcdef2");
}

TEST(Provenance, RevisionsInUrls) {
  EXPECT_EQ(revision_in_url("https://example.com/a/b/pull/1/commits/ABCDEF1#diff-1"), "abcdef1");
  EXPECT_EQ(revision_in_url("https://example.com/a/b/compare/abcdef1...abcdef2"),
            "abcdef1..abcdef2");
  EXPECT_FALSE(revision_in_url("https://example.com/a/b/pull/1/commits"));
}

// The subjects of what the last of these messages amends, on one line of commits.
std::string amended_by_last(const std::vector<std::string>& messages) {
  std::vector<LoggedCommit> log;
  for (const std::string& message : messages) {
    LoggedCommit commit{CommitId(fmt::format("{:040x}", log.size() + 1)), {}, message};
    if (!log.empty()) commit.parents = {log.back().id};
    log.push_back(std::move(commit));
  }
  const History history(log, {{log.back().id}, log.front().id});
  std::vector<std::string> subjects;
  for (const Link& cause : history.entries().back().amends)
    subjects.push_back(cause.commit->subject);
  return join(subjects, " | ");
}

TEST(History, ANumberMeansItsLatestUseInTheSameRepository) {
  const std::string fix = "Mend\n\nIntroduced in #500.";
  EXPECT_EQ(amended_by_last({"Old (#500)", "Other", "New (#500)", fix}), "New (#500)");
  EXPECT_EQ(amended_by_last({"One (#500)", "Two (#500)", fix}), "One (#500) | Two (#500)");
  EXPECT_EQ(amended_by_last({"Old (#500)", "Mend\n\nIntroduced in some/fork#500."}), "");
  EXPECT_EQ(
      amended_by_last({"Old (#500)", "Mend\n\nIntroduced in https://example.com/a/b/pull/500"}),
      "Old (#500)");
  EXPECT_EQ(amended_by_last({"Old\n\nSee merge request a/b!500", "Mend\n\nFixes #500"}), "");
  EXPECT_EQ(amended_by_last({"Old\n\nSee merge request a/b!500", "Mend\n\nIntroduced in !500"}),
            "Old");

  std::vector<std::string> moved = {"Old (#500)"};
  for (int number = 1; number < 200; ++number) moved.push_back(fmt::format("Work (#{})", number));
  moved.push_back(fix);
  EXPECT_EQ(amended_by_last(moved), "");
}

TEST(Edits, AnEditCountsOnlyAtItsOwnPlace) {
  const std::string before = "f()\n{\nsame\nold\nend\n}\ng()\n{\nsame\nold\nend\n}\n";
  const std::string after = "f()\n{\nsame\nnew\nend\n}\ng()\n{\nsame\nold\nend\n}\n";
  const Hunk hunk = diff_lines(before, after).at(0);
  const auto has = [&](std::string_view text) { return has_edit(text, before, after, hunk); };
  EXPECT_TRUE(has(after));
  EXPECT_TRUE(has("f()\n{\nsame\nnew\nreworked\n}\ng()\n{\nsame\nold\nend\n}\n"));
  EXPECT_FALSE(has(before));
  EXPECT_FALSE(has("f()\n{\nsame\ntheirs\nend\n}\ng()\n{\nsame\nnew\nend\n}\n"));
}

}  // namespace
}  // namespace regraft::git
