#include "policy/dealing.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "policy/splitting.hpp"

namespace regraft::policy {
namespace {

using namespace std::chrono_literals;

TEST(Dealing, OrdersWaiters) {
  struct Row {
    const char* rule;
    Waiter first;
    Waiter second;
  };
  const std::vector<Row> rows = {
      {"a person's", {{true, 90, 9}}, {{false, 1, 1}, 5h}},
      {"overdue", {{false, 90, 9}, kOverdue}, {{false, 1, 1}, 1h}},
      {"the most overdue", {{false, 90, 9}, 4h}, {{false, 1, 1}, 3h}},
      {"nearly finished", {{false, 1, 9}}, {{false, 2, 1, 1h}, 1h}},
      {"the older run", {{false, 2, 1}}, {{false, 2, 9, 1h}, 1h}},
      {"the longest shard", {{false, 2, 1, 2min}}, {{false, 2, 1, 1min}, 1h}},
      {"the first to come", {{false, 2, 1}, 2s}, {{false, 2, 1}, 1s}}};
  const std::vector<FreeSlot> slot = {{"gpu"}};
  for (Row row : rows) {
    row.first.runners = row.second.runners = {"gpu"};
    EXPECT_EQ(deal(std::vector{row.second, row.first}, slot), (std::vector<Grant>{{1, 0}}))
        << row.rule;
    EXPECT_FALSE(goes_before(row.second, row.first)) << row.rule;
  }
}

TEST(Dealing, LeavesARunnerToTheWaiterThatHasNoOther) {
  const std::vector<Waiter> waiters = {{{true}, {}, {"big", "small"}}, {{false}, {}, {"big"}}};
  EXPECT_EQ(deal(waiters, std::vector<FreeSlot>{{"big"}, {"small"}}),
            (std::vector<Grant>{{0, 1}, {1, 0}}));
}

TEST(Dealing, SpreadsWorkBeforeItFillsARunner) {
  const std::vector<Waiter> waiters(3, {{}, {}, {"a", "b"}});
  EXPECT_EQ(deal(waiters, std::vector<FreeSlot>{{"b", 1}, {"b", 0}, {"a", 1}, {"a", 0}}),
            (std::vector<Grant>{{0, 3}, {1, 1}, {2, 2}}));
}

TEST(Dealing, NoWaiterSeesASlotThatFitsGoUnusedOrToALaterOne) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
    const auto runner = [&] { return std::to_string(below(4)); };
    std::vector<FreeSlot> slots;
    for (int number = below(6); number > 0; --number) slots.push_back({runner(), number});
    std::vector<Waiter> waiters;
    for (int left = below(8); left > 0; --left) {
      waiters.push_back({{below(4) == 0, below(3), below(3)}, below(4) * 1h, {runner(), runner()}});
    }
    const auto fits = [&](std::size_t waiter, std::size_t slot) {
      return std::ranges::count(waiters[waiter].runners, slots[slot].runner) > 0;
    };
    std::map<std::size_t, std::size_t> holders;
    std::set<std::size_t> served;
    for (const auto [waiter, slot] : deal(waiters, slots)) {
      ASSERT_TRUE(fits(waiter, slot) && holders.emplace(slot, waiter).second &&
                  served.insert(waiter).second)
          << seed;
    }
    for (std::size_t waiter = 0; waiter < waiters.size(); ++waiter) {
      for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (served.contains(waiter) || !fits(waiter, slot)) continue;
        ASSERT_TRUE(holders.contains(slot)) << seed;
        EXPECT_FALSE(goes_before(waiters[waiter], waiters[holders[slot]])) << seed;
      }
    }
  }
}

// One letter a test, with spaces between groups and between parts.
std::string split_letters(std::string_view letters, const Durations& durations, std::size_t count) {
  std::vector<std::vector<std::string>> groups(letters.empty() ? 0 : 1);
  for (const char letter : letters) {
    letter == ' ' ? void(groups.emplace_back()) : void(groups.back().emplace_back(1, letter));
  }
  std::string text;
  for (const Part& part : split_tests(groups, durations, count)) {
    if (!text.empty()) text += ' ';
    for (const std::string& test : part.tests) text += test;
  }
  return text;
}

TEST(Splitting, PlacesTheLongestFirstAndKeepsTheListingsOrder) {
  const Durations known = {{"a", 1s}, {"b", 2s}, {"c", 3s}, {"d", 4s}, {"e", 9s}};
  EXPECT_EQ(split_letters("a b c d e", known, 2), "ae bcd");
  EXPECT_EQ(split_letters("a b c d e", known, 3), "e ad bc");
  EXPECT_EQ(split_letters("a b c de", known, 2), "de abc") << "a group stays whole";
  EXPECT_EQ(split_letters("a b x e", known, 2), "e abx") << "a new test counts as the mean";
  EXPECT_EQ(split_letters("a b", known, 4), "b a") << "no part is empty";
  EXPECT_EQ(split_letters("", known, 4), "");
}

TEST(Splitting, KeepsNeighboursTogetherWithoutDurations) {
  EXPECT_EQ(split_letters("a b c d e f g", {}, 3), "abc de fg");
  EXPECT_EQ(split_letters("a b c d", {{"a", 0s}, {"b", 0s}}, 2), "ab cd");
  EXPECT_EQ(split_letters("a b c d e", {{"a", 2ms}, {"b", 0s}, {"c", 0s}, {"d", 0s}}, 2), "ad bce");
}

}  // namespace
}  // namespace regraft::policy
