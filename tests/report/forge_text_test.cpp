#include "report/forge_text.hpp"

#include <gtest/gtest.h>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace regraft::report {
namespace {

forge::NewPullRequest described(const forge::PullRequest& source,
                                const config::PullRequestStyle& style = {}) {
  const Backport backport{.change = {.key = "pr-7", .pull_request = 7},
                          .onto = "v1",
                          .sources = {{CommitId("abc"), "Fix"}}};
  return describe_pull_request(style, backport, source, "ann");
}

TEST(PullRequestText, TheTitleNamesOneBranchAndMentionsNobody) {
  EXPECT_EQ(described({.title = "[v2] Fix", .base_branch = "v2"}).title, "[v1] Fix");
  EXPECT_EQ(described({.title = "[CUDA] Fix", .base_branch = "v2"}).title, "[v1] [CUDA] Fix");
  EXPECT_EQ(described({.title = "Ask @ann\nor a@b.test"}).title, "[v1] Ask @\u2060ann or a@b.test");
  EXPECT_EQ(described({.title = std::string(300, 'x')}).title.size(), 255U);
}

TEST(PullRequestText, AnyDescriptionFitsWithItsFenceClosed) {
  config::PullRequestStyle twice;
  twice.body = "{body}\n\n{body}\n\nFrom {origin}";
  for (const char* piece : {"✓", "````", "\xff"}) {
    forge::PullRequest source;
    for (int count = 0; count < 70'000; ++count) source.body += piece;
    const std::string body = described(source, twice).body;
    EXPECT_LE(body.size(), kMaxBodyBytes);
    EXPECT_TRUE(is_utf8(body) && contains(body, "(cut short)"));
    EXPECT_TRUE(body.ends_with("```\n\n</details>\n\nFrom #7"));
  }
}

TEST(CommentText, ASectionThatDoesNotFitIsLeftOutWhole) {
  const std::string text = join_sections({"first", std::string(kMaxBodyBytes, 'x')});
  EXPECT_TRUE(text.starts_with("first") && !contains(text, "xx") &&
              contains(text, "more than fits"));
}

}  // namespace
}  // namespace regraft::report
