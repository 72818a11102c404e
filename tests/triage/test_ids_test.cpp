#include "triage/test_ids.hpp"

#include <gtest/gtest.h>

namespace regraft::triage {
namespace {

using Ids = std::vector<std::string>;

std::string keyed(char digit) {
  return "t[" + std::string(8, digit) + "-0000-0000-0000-" + std::string(12, digit) + "]";
}

TEST(TestIds, OnlyWhatMayVaryIsMasked) {
  for (const char* id : {"t[1024-0x10]", "test_tmpdir_cleanup", "t[1e-05]", "t[/usr/data]"})
    EXPECT_EQ(masked_form(id), "") << id;
  for (const auto& [one, other] : std::vector<std::pair<std::string, std::string>>{
           {keyed('1'), keyed('f')},
           {"t[<A at 0x7f31a2c0>]", "t[<A at 0x55d0c0ffee10>]"},
           {"t[/tmp/tmpa1_b2c3d/x]", "t[/tmp/tmpzzzzzzzz/x]"},
           {"t[2026-01-02 03:04:05.1]", "t[2026-01-02 03:04:09.25]"},
           {"t[<checkout>/a]", "t[/home/u/work/r/trusted/cpu+main+0/tree/a]"}}) {
    EXPECT_NE(masked_form(one), "") << one;
    EXPECT_EQ(masked_form(one), masked_form(other));
  }
  EXPECT_NE(masked_form("t[<checkout>/a]"), masked_form("t[<checkout>/b]"));
}

TEST(TestIds, AnUnknownIdTakesThePlaceOfAMissingOne) {
  TestIds ids;
  const Ids first = {keyed('1'), keyed('c'), keyed('2')};
  EXPECT_EQ(ids.match(first), first);
  EXPECT_EQ(ids.match({keyed('c'), keyed('3'), keyed('3'), keyed('4'), keyed('5')}),
            (Ids{keyed('c'), keyed('1'), keyed('1'), keyed('2'), keyed('5')}));
}

TEST(TestIds, AConstantDoesNotStandInForAnother) {
  TestIds ids;
  (void)ids.match({keyed('a'), keyed('b')});
  Batch batch{.results = {{keyed('a')}}, .absent = {keyed('b')}};
  ids.match(batch, {keyed('b')});
  EXPECT_TRUE(batch.results.empty());
  EXPECT_EQ(batch.absent, Ids{keyed('b')});
}

TEST(TestIds, ARerunKeepsOnlyTheTestAskedFor) {
  TestIds ids;
  (void)ids.match({keyed('1'), keyed('2')});
  Batch batch{.results = {{keyed('3')}, {keyed('4'), Outcome::kFailed}}, .not_run = {keyed('2')}};
  ids.match(batch, {keyed('2')});
  ASSERT_EQ(batch.results.size(), 1U);
  EXPECT_EQ(batch.results[0].id, keyed('2'));
  EXPECT_EQ(batch.results[0].outcome, Outcome::kFailed);
  EXPECT_TRUE(batch.not_run.empty());
}

}  // namespace
}  // namespace regraft::triage
