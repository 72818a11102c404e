#include "worker/suite/list_suite.hpp"

#include <fmt/core.h>

#include "worker/suite/groups.hpp"
#include "worker/suite/process.hpp"

namespace regraft::worker {
namespace {

// What further listings select, to show that a part would run its own tests and no others. A filter
// in `run` may defeat ours, or be overridden by it, which two samples with no test in common
// reveal. pytest's selection is always exact, but any of its ids may change between processes.
TestGroups trial_selections(const config::Suite& suite, const TestGroups& groups) {
  using enum config::SuiteKind;
  constexpr std::size_t kSampleGroups = 100;
  if (groups.size() < 2 || suite.kind == kCommand || suite.kind == kBazel) return {};
  TestGroups samples(suite.kind == kPytest ? 1 : 2);
  const std::size_t stride = suite.kind == kPytest ? 1 : 1 + groups.size() / kSampleGroups;
  std::vector<std::size_t> costs(samples.size());
  for (std::size_t at = 0; at < groups.size(); at += stride) {
    const std::size_t which = at / stride % samples.size();
    costs[which] += selection_cost(suite, groups[at]);
    if (costs[which] > kSelectionBudget) break;
    samples[which].insert(samples[which].end(), groups[at].begin(), groups[at].end());
  }
  return samples;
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
  for (const std::vector<std::string>& wanted : trial_selections(suite, groups)) {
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
