#include "git/merge/text_merge.hpp"

#include <gtest/gtest.h>

#include <random>

#include "git/merge/histogram.hpp"

namespace regraft::git {
namespace {

// One line for each character.
std::string lines_from(std::string_view letters) {
  std::string text;
  for (const char letter : letters) text += {letter, '\n'};
  return text;
}

std::optional<std::string> merge_letters(std::string_view base, std::string_view ours,
                                         std::string_view theirs) {
  return merge_text_if_certain(lines_from(base), lines_from(ours), lines_from(theirs));
}

TEST(TextMerge, MergesEditsThatLieApart) {
  EXPECT_EQ(merge_letters("abcdefghij", "XYabcdefghi", "abcdZfghij"), lines_from("XYabcdZfghi"));
}

TEST(TextMerge, LeavesEditsThatTouchToGit) {
  EXPECT_FALSE(merge_letters("abcdefghij", "abcXefghij", "abcdZfghij")) << "adjoining lines";
  EXPECT_FALSE(merge_letters("abcdefghijklmnopqrs", "hijklmnopqrsabcdefg", "abcZefghijklmnopqrs"))
      << "a moved block";
  EXPECT_FALSE(merge_letters("abcd", "Xabcd", "Yabcd")) << "two insertions at the start";
  EXPECT_FALSE(merge_letters("abcd", "abcdX", "abcdY")) << "two insertions at the end";
  EXPECT_FALSE(merge_letters("abcdefghij", "abcdefghi", "abcdefghicdefghij"))
      << "a copied block slides down to the other side's edit";
}

// Each hunk as "LINE:BEFORE>AFTER", or "?" where git uses another algorithm.
std::string histogram_of(std::string_view before, std::string_view after) {
  const std::string old_text = lines_from(before);
  const std::string new_text = lines_from(after);
  const auto hunks = HistogramDiff(old_text).hunks_to(new_text);
  if (!hunks) return "?";
  std::string shown;
  for (const Hunk& hunk : *hunks) {
    shown += std::to_string(offset_in(old_text, hunk.before) / 2) + ":";
    shown.append(hunk.before).append(">").append(hunk.after).append(" ");
  }
  std::erase(shown, '\n');
  return shown;
}

TEST(HistogramDiff, AlignsAsGitDoes) {
  EXPECT_EQ(histogram_of("xxxxu", "uxxxx"), "0:xxxx> 5:>xxxx ") << "a rare line beats a long run";
  EXPECT_EQ(histogram_of("abc", "abbc"), "2:>b ") << "an insertion lies as low as it can";
  EXPECT_EQ(histogram_of("abc", ""), "0:abc> ");
  EXPECT_EQ(histogram_of(std::string(65, 'x') + "a", std::string(65, 'x') + "b"), "?");
}

TEST(LineDiff, HunksAreWholeLinesThatRebuildTheText) {
  std::mt19937 random(1);  // NOLINT(cert-msc*): the run must repeat.
  const auto noise = [&random](std::size_t most) {
    std::string text(random() % most, ' ');
    for (char& byte : text) byte = "ab\n\n\r"[random() % 5];
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    const std::string head = noise(600);
    const std::string tail = noise(600);
    const std::string before = head + noise(12) + tail + noise(3);
    const std::string after = head + noise(12) + tail + noise(3);
    std::string rebuilt;
    std::size_t copied = 0;
    for (const Hunk& hunk : diff_lines(before, after)) {
      const std::size_t start = offset_in(before, hunk.before);
      ASSERT_TRUE(start == 0 || before[start - 1] == '\n');
      rebuilt.append(before, copied, start - copied).append(hunk.after);
      copied = start + hunk.before.size();
    }
    ASSERT_EQ(rebuilt + before.substr(copied), after);
  }
}

}  // namespace
}  // namespace regraft::git
