#include "policy/sharing.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace regraft::policy {
namespace {

// Each side holds no mark (0), or the one made at that time.
std::string exchange_of(UnixTime base, UnixTime ours, UnixTime theirs, bool is_resolution = false) {
  const auto side = [&](UnixTime at) {
    return at == 0 ? SharedDecisions()
                   : SharedDecisions{{{is_resolution, "rel", CommitId("a")}, {.at = at}}};
  };
  const Exchange exchange = merge_decisions(side(base), side(ours), side(theirs));
  const auto time_of = [](const std::optional<SharedDecision>& made) {
    return made ? made->at : 0;
  };
  std::string text;
  for (const auto& change : exchange.sent) text += fmt::format("send {}", time_of(change.decision));
  for (const auto& change : exchange.received)
    text += fmt::format("take {}", time_of(change.decision));
  for (const auto& both : exchange.disagreements)
    text += fmt::format(" over {}", time_of(both.overruled));
  return text;
}

TEST(Sharing, OnlyWhatChangedTravels) {
  EXPECT_EQ(exchange_of(1, 1, 1), "");
  EXPECT_EQ(exchange_of(0, 1, 0), "send 1");
  EXPECT_EQ(exchange_of(0, 0, 1), "take 1");
  EXPECT_EQ(exchange_of(1, 0, 1), "send 0");
  EXPECT_EQ(exchange_of(1, 1, 0), "take 0");
  EXPECT_EQ(exchange_of(5, 5, 2), "take 2");  // Whatever the other's clock says.
  EXPECT_EQ(exchange_of(1, 0, 1, true), "take 1");
}

TEST(Sharing, WhereBothChangedTheLaterStands) {
  EXPECT_EQ(exchange_of(1, 3, 2), "send 3 over 2");
  EXPECT_EQ(exchange_of(0, 2, 3), "take 3 over 2");
  EXPECT_EQ(exchange_of(1, 0, 2), "take 2 over 0");
  EXPECT_EQ(exchange_of(1, 2, 0), "send 2 over 0");
}

}  // namespace
}  // namespace regraft::policy
