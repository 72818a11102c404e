#include "dashboard/trend.hpp"

#include <gtest/gtest.h>

#include <random>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "dashboard/url.hpp"
#include "dashboard/words.hpp"

namespace regraft::dashboard {
namespace {

// Spells of runs, each with one attempt that fails or passes.
std::vector<Tally> spells(std::initializer_list<std::pair<int, bool>> lengths) {
  std::vector<Tally> series;
  for (const auto& [length, fails] : lengths) series.insert(series.end(), length, {1, fails});
  return series;
}

TEST(Change, IsTheFirstRunWithTheNewRate) {
  const auto change = find_change(spells({{40, false}, {3, true}}));
  ASSERT_TRUE(change);
  EXPECT_EQ(change->at, 40U);
  EXPECT_EQ(change->before, (Tally{40, 0}));
  EXPECT_EQ(change->after, (Tally{3, 3}));
}

TEST(Change, IsTheLatestOfSeveral) {
  const auto change = find_change(spells({{200, false}, {6, true}, {30, false}}));
  ASSERT_TRUE(change);
  EXPECT_EQ(change->at, 206U);
  EXPECT_EQ(change->after, (Tally{30, 0}));
}

TEST(Change, IsNotOneFailureNorASteadyFlake) {
  EXPECT_FALSE(find_change({}));
  EXPECT_FALSE(find_change(spells({{100, false}, {1, true}})));
  std::mt19937 random(1);
  int false_alarms = 0;
  for (int history = 0; history < 200; ++history) {
    std::vector<Tally> series(200);
    for (Tally& run : series) run.add(random() % 10 == 0);
    false_alarms += find_change(series).has_value();
  }
  EXPECT_LE(false_alarms, 4);
}

TEST(Gathering, NeedsIntervalsThatDoNotMeet) {
  const auto gathering = find_gathering({{"a", {100, 0}}, {"b", {40, 12}}, {"c", {100, 1}}});
  ASSERT_TRUE(gathering);
  EXPECT_EQ(gathering->group.name, "b");
  EXPECT_EQ(gathering->elsewhere, (Tally{200, 1}));
  EXPECT_FALSE(find_gathering({{"a", {100, 8}}, {"b", {100, 14}}}));
  EXPECT_FALSE(find_gathering({{"alone", {100, 50}}}));
}

TEST(Url, CarriesAnyBytes) {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  const std::string link = Url("/branch").with("name", bytes).text();
  EXPECT_EQ(link.find_first_of("\"'<>#& "), std::string::npos);
  EXPECT_EQ(Url::parse(link).get("name"), bytes);
  EXPECT_THROW((void)Url::parse("/?q=%4"), Error);
}

TEST(Words, ARateNeverRoundsToNoneOrAll) {
  EXPECT_EQ(percent(0.00001), "<0.1%");
  EXPECT_EQ(percent(0.9999), "99%");
  EXPECT_EQ(percent(0.042), "4.2%");
}

TEST(Words, ALineReadsAsOnATerminal) {
  EXPECT_EQ(plain_line("10%\r\x1b[1;31mFAILED\x1b[0m\x1b[K\r"), "FAILED");
  EXPECT_EQ(plain_line("cut \x1b[1"), "cut ");
}

TEST(Words, ClippingCountsWhatEscapingAdds) {
  EXPECT_EQ(clip("<<<<", 12), "<<…");
  EXPECT_EQ(clip("abcd", 4), "abcd");
}

TEST(Templates, NeverTurnEscapingOff) {
  ASSERT_FALSE(embedded_web().empty());
  for (const EmbeddedFile& file : embedded_web()) {
    for (const char* tag : {"{{{", "{{&", "{{="}) {
      EXPECT_FALSE(contains(file.content, tag)) << file.name;
    }
  }
}

}  // namespace
}  // namespace regraft::dashboard
