#include "report/command.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"
#include "report/forge_text.hpp"

namespace regraft::report {
namespace {

using Names = std::vector<std::string>;

TEST(SuggestedCommand, QuotesWhatAShellOrTheParserWouldMisread) {
  EXPECT_EQ(backport_command({{"#7"}, "main", {"--signoff"}}, "rel 1", {"--resolve"}),
            "regraft backport '#7' --onto 'rel 1' --from main --signoff --resolve");
  EXPECT_EQ(backport_command({{"abc"}}, "-rel", {}), "regraft backport abc --onto=-rel");
}

TEST(SuggestedCommand, NamesAChangeAsItsKeyDoesAndNotByWhatWasPicked) {
  const std::vector<CommitSummary> reland = {{CommitId(std::string(40, 'f'))}};
  const auto names = [&](const std::string& key, int pull_request = 0) {
    return names_of_change({.key = key, .pull_request = pull_request}, reland);
  };
  EXPECT_EQ(names("pr-7", 7), Names{"#7"});
  EXPECT_EQ(names("0123456789"), Names{"0123456789"});
  EXPECT_EQ(names("0123456789-to-abcdefabcd"), Names{"0123456789^..abcdefabcd"});
  EXPECT_EQ(names("0123456789-pr-7-pr-8"), (Names{"0123456789", "#7", "#8"}));
  EXPECT_EQ(names("pr-1-and-4-more-abcdef"), Names{"ffffffffff"});
}

TEST(SuggestedCommand, TheBotLeavesVerifyingToTheService) {
  for (const BackportStatus status : {BackportStatus::kConflict, BackportStatus::kReverted}) {
    const std::string text =
        backport_markdown({{.change = {"pr-7"}, .onto = "rel", .status = status}}, {{"#7"}});
    int commands = 0;
    for (const std::string_view line : split_lines(text)) {
      if (!line.starts_with("regraft backport")) continue;
      ++commands;
      EXPECT_TRUE(contains(line, " --no-verify")) << line;
    }
    EXPECT_EQ(commands, status == BackportStatus::kConflict ? 2 : 1);
  }
}

}  // namespace
}  // namespace regraft::report
