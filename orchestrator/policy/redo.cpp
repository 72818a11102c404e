#include "policy/redo.hpp"

#include <algorithm>

#include "policy/check.hpp"

namespace regraft::policy {

Redo plan_redo(const Verification& previous, const BaseMove& move) {
  if (move.changes_configuration || reach_of(previous) != Reach::kDecided) return {};
  // An optional platform that has gained a runner must not pass on suites that it never ran.
  for (const PlatformResult& platform : previous.platforms) {
    if (platform.coverage == Coverage::kLeftOut &&
        std::ranges::count(move.served_platforms, platform.name) > 0) {
      return {};
    }
  }
  if (!move.changes_code) return {.verdict_stands = true};
  Redo redo;
  for (const std::string& suite : move.unselected_suites) {
    const auto held_back = [&](const TestVerdict& test) {
      return (test.suite == suite || test.id == kBuildTest) && (blocks(test) || test.excused);
    };
    if (std::ranges::none_of(previous.tests, held_back)) redo.unaffected.push_back(suite);
  }
  return redo;
}

}  // namespace regraft::policy
