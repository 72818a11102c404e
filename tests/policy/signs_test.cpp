#include <gtest/gtest.h>

#include "base/text.hpp"
#include "policy/precedent.hpp"

namespace regraft::policy {
namespace {

CommitFacts commit_saying(std::string message, const std::string& path = "src/a.c",
                          UnixTime at = 0) {
  return {std::move(message), "", at, {{path, kind_of_path(path), false, true}}};
}

double score_alone(const CommitFacts& commit) {
  return score_of(signs_of_kind(commit)) + score_of(signs_of_place(commit));
}

TEST(Paths, TellSupportingFilesFromCode) {
  for (const char* path : {"tests/a.c", "a/b_test.cc", "a/b_unittest.cc", "a/b.test.js",
                           "a/tests.py", "libstore-tests/a.cc", "elf/tst-a.c"}) {
    EXPECT_EQ(kind_of_path(path), PathKind::kTest) << path;
  }
  for (const char* path : {"docs/a.txt", "NEWS", "a/README.md"}) {
    EXPECT_EQ(kind_of_path(path), PathKind::kDocument) << path;
  }
  EXPECT_EQ(kind_of_path(".github/workflows/ci.yml"), PathKind::kTooling);
  for (const char* path : {"src/latest.c", "src/docker.py", "a.mdx.c", "src/news.c",
                           "torch/testing/a.py", "src/test.c"}) {
    EXPECT_TRUE(is_code(path)) << path;
  }
}

TEST(Signs, AFixOutranksOtherWork) {
  const double plain = score_alone(commit_saying("Softmax tail"));
  for (const char* message : {"Fix the tail", "Tail\n\nIt crashed.", "Tail\n\nCVE-2026-1234",
                              "Tail\n\nCc: stable@example.com", "Tail\n\nCloses #12"}) {
    EXPECT_GT(score_alone(commit_saying(message)), plain) << message;
  }
  for (const char* message : {"Add a tail", "Refactor the tail", "Tail typo"})
    EXPECT_LT(score_alone(commit_saying(message)), plain) << message;
  EXPECT_EQ(score_alone(commit_saying("Prefix and suffix")), plain);
}

TEST(Signs, AChangelogEntrySaysWhatItIs) {
  const auto with_entry = [](const char* entry) {
    CommitFacts commit = commit_saying("Tail");
    commit.files.push_back(
        {"changelogs/1.yml", kind_of_path("changelogs/1.yml"), true, false, entry});
    return score_alone(commit);
  };
  EXPECT_GT(with_entry("bugfixes:\n- Tail\n"), 0);
  EXPECT_LT(with_entry("minor_changes:\n- Tail\n"), 0);
}

TEST(Signs, ReasonsComeByWeightAndApartFromDoubts) {
  CommitFacts commit = commit_saying("Fix the tail");
  commit.siblings = {"1.1"};
  commit.files.front().on_branch = false;
  std::vector<SeenSign> signs = signs_of_kind(commit);
  for (const SeenSign& seen : signs_of_place(commit)) signs.push_back(seen);
  const Rating rating = rate(signs);
  EXPECT_EQ(join(rating.reasons, "; "), "it went to 1.1; its subject says \"Fix\"");
  EXPECT_EQ(join(rating.doubts, "; "), "the branch lacks src/a.c");
}

TEST(Signs, LinesThatTheBranchHasCountForIt) {
  const double held = score_of(signs_of_lines({1, 2, 2, 2}));
  EXPECT_GT(held, score_of(signs_of_lines({1, 2, 2, 0})));
  EXPECT_GT(held, score_of(signs_of_lines({900, 2, 2, 2})));
}

TEST(Precedent, WhatWasTakenBeforeIsLikelyAgain) {
  const std::vector<SeenSign> none;
  std::vector<CommitFacts> past;
  for (int at = 0; at < 20; ++at)
    past.push_back(commit_saying("Work", at % 2 == 1 ? "core/a.c" : "lab/a.c", at));
  std::vector<Example> examples;
  for (const CommitFacts& commit : past)
    examples.push_back({&commit, &none, commit.landed_at % 2 == 1});
  const Precedent precedent(examples, 0);
  const auto score = [&](const char* path, UnixTime at) {
    const CommitFacts commit = commit_saying("Work", path, at);
    return score_of(precedent.signs_of({&commit, &none}));
  };
  EXPECT_GT(score("core/b.c", 30), 0);
  EXPECT_LT(score("lab/b.c", 30), 0);
  EXPECT_LT(score("core/b.c", 5), score("core/b.c", 30));
}

}  // namespace
}  // namespace regraft::policy
