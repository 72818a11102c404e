// Whose fault a failed build is: the rule for tests, with fewer attempts where the error allows.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "model/verification.hpp"
#include "triage/interpret.hpp"

namespace regraft::triage {

// The clean builds of one side.
struct Builds {
  Tally tally{};
  int by_chance = 0;  // Failures in the words of a network or an exhausted machine.
  bool last_failed = false;
  bool runner_failed = false;
  std::set<std::string> errors{};  // Errors in the source that every failure has reported.

  // Nothing stands for a build that succeeded.
  void add(const std::optional<Attempt>& failure);
};

struct BuildDecision {
  Verdict verdict = Verdict::kInconclusive;  // While there is a `next`, what holds without it.
  std::string reason{};
  std::optional<Side> next{};  // The side to build afresh.
};

// For a side that is built only to run tests on: its few failures may all be chance.
[[nodiscard]] bool is_worth_building_again(const Builds& side);

// Head's first build has failed. The verdict is `flaky` only where its last has succeeded.
[[nodiscard]] BuildDecision judge_build(const Builds& head, const Builds& base, int max_reruns);

}  // namespace regraft::triage
