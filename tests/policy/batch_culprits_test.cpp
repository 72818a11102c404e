#include "policy/batch_culprits.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <string>

namespace regraft::policy {
namespace {

// A batch whose faults are known.
struct PlantedBatch {
  std::size_t count = 30;
  std::vector<ChangeSet> faults{};                   // Each fails when all of it is there.
  std::map<std::size_t, std::size_t> applies_on{};   // It conflicts without that one.
  std::map<std::size_t, std::size_t> builds_with{};  // It does not build without that one.
  std::map<std::size_t, std::size_t> mended_by{};    // It fails without that one.
  ChangeSet likely{};
  int builds = 0;

  [[nodiscard]] ChangeSet applying(const ChangeSet& set) const {
    ChangeSet picked;
    for (const std::size_t change : set) {
      if (!applies_on.contains(change) || picked.contains(applies_on.at(change)))
        picked.insert(change);
    }
    return picked;
  }

  TrialResult attempt(const ChangeSet& set) {
    ++builds;
    EXPECT_EQ(applying(set), set);
    const auto lacks = [&](const auto& need) {
      return set.contains(need.first) && !set.contains(need.second);
    };
    const auto is_there = [&](const ChangeSet& fault) { return std::ranges::includes(set, fault); };
    if (std::ranges::any_of(builds_with, lacks)) return TrialResult::kUnknown;
    return std::ranges::any_of(faults, is_there) || std::ranges::any_of(mended_by, lacks)
               ? TrialResult::kFails
               : TrialResult::kPasses;
  }

  CulpritAnswer search() {
    return find_culprits({count, true, likely, [&](const ChangeSet& set) { return applying(set); },
                          [&](const ChangeSet& set) { return attempt(set); }});
  }
};

std::vector<ChangeSet> blamed_in(const CulpritAnswer& answer) {
  std::vector<ChangeSet> sets;
  for (const CulpritGroup& group : answer.groups) sets.push_back(group.blamed);
  std::ranges::sort(sets);
  return sets;
}

TEST(BatchCulprits, OneAmongThirtyTakesSevenBuildsAndAPairThirteen) {
  for (std::size_t last = 0; last < 30; ++last) {
    for (std::size_t first = 0; first <= last; ++first) {
      PlantedBatch batch{.faults = {{first, last}}};
      const CulpritAnswer answer = batch.search();
      EXPECT_EQ(blamed_in(answer), batch.faults);
      EXPECT_TRUE(answer.rest_passes);
      EXPECT_LE(batch.builds, first == last ? 7 : 13) << first << " and " << last;
    }
  }
}

TEST(BatchCulprits, OnlyTheGuiltyAreBlamed) {
  struct Row {
    std::string name;
    PlantedBatch batch;
  };
  for (Row row : std::vector<Row>{
           {"a batch of one", {.count = 1, .faults = {{0}}}},
           {"two that fail apart", {.faults = {{3}, {21}}}},
           {"three that fail together", {.faults = {{2, 11, 29}}}},
           {"not what it needs in order to apply",
            {.faults = {{9}}, .applies_on = {{9, 4}, {4, 1}}}},
           {"nor what it needs in order to build", {.faults = {{9}}, .builds_with = {{9, 4}}}},
           {"nor that, within a pair", {.faults = {{2, 9}}, .builds_with = {{9, 4}}}},
           {"nor what is built upon it", {.faults = {{9}}, .applies_on = {{20, 9}}}},
           {"past a stretch that does not build", {.faults = {{25}}, .builds_with = {{12, 18}}}},
           {"nor one whose mistake is mended", {.faults = {{25}}, .mended_by = {{10, 20}}}},
           {"a wrong hint", {.faults = {{25}}, .likely = {3, 4}}}}) {
    EXPECT_EQ(blamed_in(row.batch.search()), row.batch.faults) << row.name;
  }
}

TEST(BatchCulprits, ARightHintLeavesTwoBuilds) {
  PlantedBatch batch{.faults = {{17}}, .likely = {17}};
  EXPECT_EQ(blamed_in(batch.search()), batch.faults);
  EXPECT_EQ(batch.builds, 2);
}

TEST(BatchCulprits, WhatCannotBeToldApartIsOnlySuspected) {
  PlantedBatch batch{.faults = {{11}}, .builds_with = {{10, 12}}};
  const CulpritAnswer answer = batch.search();
  EXPECT_TRUE(answer.groups.empty());
  EXPECT_EQ(answer.suspects, (ChangeSet{10, 11, 12}));
  EXPECT_FALSE(answer.rest_passes);
}

TEST(BatchCulprits, WhatIsLeftPassesAndNobodyElseIsBlamed) {
  std::mt19937 random(17);  // NOLINT(cert-msc*)
  for (int round = 0; round < 300; ++round) {
    PlantedBatch batch{.count = 2 + random() % 20};
    const auto any = [&] { return std::size_t{random() % batch.count}; };
    ChangeSet guilty;
    for (std::size_t faults = 1 + random() % 3; faults > 0; --faults) {
      batch.faults.push_back(random() % 2 == 0 ? ChangeSet{any()} : ChangeSet{any(), any()});
      guilty.insert(batch.faults.back().begin(), batch.faults.back().end());
    }
    for (int links = 0; links < 4; ++links) {
      if (const std::size_t later = any(); later > 0) batch.applies_on[later] = random() % later;
    }
    const CulpritAnswer answer = batch.search();
    ChangeSet rest;
    for (std::size_t change = 0; change < batch.count; ++change) rest.insert(change);
    for (const CulpritGroup& group : answer.groups) {
      EXPECT_TRUE(std::ranges::includes(guilty, group.blamed)) << round;
      rest.erase(*group.blamed.rbegin());
    }
    EXPECT_EQ(batch.attempt(batch.applying(rest)), TrialResult::kPasses) << round;
  }
}

}  // namespace
}  // namespace regraft::policy
