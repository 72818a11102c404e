#include "policy/simulation.hpp"

#include <gtest/gtest.h>

namespace regraft::policy {
namespace {

constexpr unsigned kDays = 2000;

TEST(Simulation, NoRegressionIsHiddenEveryRequestIsAnsweredAndNothingIsDoneTwice) {
  for (unsigned seed = 0; seed < kDays; ++seed) {
    ASSERT_EQ(simulate_day(seed, {}), "") << "with the seed " << seed;
  }
}

// Tampers with the state before each `Event`, and returns whether some day then breaks `promise`.
template <class Event, class Tamper>
bool breaks(std::string_view promise, Tamper tamper) {
  const auto tampered = [&](const auto& stored, const auto& event) {
    auto state = stored;
    if constexpr (std::is_invocable_v<Tamper, decltype(state)&>) {
      if (std::holds_alternative<Event>(event)) tamper(state);
    }
    return reconcile(std::move(state), event);
  };
  const Policy policy{tampered, tampered};
  for (unsigned seed = 0; seed < kDays; ++seed) {
    if (simulate_day(seed, policy).starts_with(promise)) return true;
  }
  return false;
}

TEST(Simulation, NoticesAPolicyThatIsBrokenOnPurpose) {
  // An undecided run advances a branch's base.
  EXPECT_TRUE(
      breaks<RunFinished>("hidden", [](Check& check) { check.decided = check.comparison.head; }));
  // A move of the base during a pull request's run is forgotten.
  EXPECT_TRUE(breaks<RunFinished>("hidden", [](Check& check) {
    if (std::holds_alternative<subject::PullRequest>(check.subject))
      check.tip = check.comparison.base;
  }));
  // A second request takes over the first.
  EXPECT_TRUE(
      breaks<BackportAsked>("unanswered", [](WantedBackport& wanted) { wanted.requests.clear(); }));
  // An outage is not tried again.
  EXPECT_TRUE(breaks<RunFinished>("unanswered", [](Check& check) { check.outages = kMaxOutages; }));
  // A repeated delivery is taken for a push.
  EXPECT_TRUE(breaks<BranchSeen>("twice", [](Check& check) { check.tip = CommitId(); }));
}

}  // namespace
}  // namespace regraft::policy
