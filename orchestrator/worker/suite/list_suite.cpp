#include "worker/suite/list_suite.hpp"

#include <fmt/core.h>

#include "worker/suite/groups.hpp"
#include "worker/suite/process.hpp"

namespace regraft::worker {
namespace {

// What a second listing selects, to show that a part would run its own tests and no others: a
// filter in `run` may defeat ours, or be overridden by it. pytest's selection is always exact, but
// any of its ids may change between processes.
std::vector<std::string> rehearsed_tests(const config::Suite& suite, const TestGroups& groups) {
  constexpr std::size_t kSampleGroups = 50;
  const bool takes_all = suite.kind == config::SuiteKind::kPytest;
  std::vector<std::string> tests;
  if (!takes_all && suite.kind != config::SuiteKind::kGtest &&
      suite.kind != config::SuiteKind::kCtest) {
    return tests;
  }
  const std::size_t stride = takes_all ? 1 : 2 + groups.size() / kSampleGroups;
  std::size_t cost = 0;
  for (std::size_t at = 0; at < groups.size(); at += stride) {
    cost += selection_cost(suite, groups[at]);
    if (cost > kSelectionBudget) break;
    tests.insert(tests.end(), groups[at].begin(), groups[at].end());
  }
  return tests;
}

TestListing listing_of(const config::Suite& suite, const TreeFolder& tree, Shell& shell,
                       const TextSink& output) {
  Roster all = list_process(suite, {}, tree, shell, output);
  if (!all.obstacle.empty()) return {.unsplittable = std::move(all.obstacle)};
  if (all.tests.empty()) return {.unsplittable = "it lists no test"};
  TestGroups groups = groups_of(all.tests);
  for (const std::vector<std::string>& group : groups) {
    if (selection_cost(suite, group) > kSelectionBudget) {
      return {.unsplittable = fmt::format(
                  "{} and {} other tests must run together, and are too many to select by name",
                  group.front(), group.size() - 1)};
    }
  }
  if (const auto wanted = rehearsed_tests(suite, groups); !wanted.empty() && groups.size() > 1) {
    const Roster found = list_process(suite, wanted, tree, shell, output);
    std::string error =
        found.obstacle.empty() ? selection_error(all.tests, wanted, found.tests) : found.obstacle;
    if (!error.empty()) return {.unsplittable = std::move(error)};
  }
  return {.groups = std::move(groups)};
}

}  // namespace

TestListing list_suite(const config::Suite& suite, const TreeFolder& tree, Shell& shell,
                       const TextSink& output) {
  const Stopwatch watch;
  TestListing listing = listing_of(suite, tree, shell, output);
  listing.duration = watch.elapsed();
  return listing;
}

}  // namespace regraft::worker
