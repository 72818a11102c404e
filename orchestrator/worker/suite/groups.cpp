#include "worker/suite/groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "triage/test_ids.hpp"

namespace regraft::worker {

TestGroups groups_of(const std::vector<results::ListedTest>& tests) {
  std::vector<std::size_t> parent(tests.size());  // Leads to the first test of the group.
  std::iota(parent.begin(), parent.end(), std::size_t{0});
  const auto first_of = [&](std::size_t at) {
    while (parent[at] != at) at = parent[at] = parent[parent[at]];
    return at;
  };
  std::unordered_map<std::string, std::size_t> by_form;
  std::unordered_map<std::string, std::size_t> by_tie;
  for (std::size_t at = 0; at < tests.size(); ++at) {
    const auto join_with = [&](std::size_t other) {
      const std::size_t ours = first_of(at);
      const std::size_t theirs = first_of(other);
      parent[std::max(ours, theirs)] = std::min(ours, theirs);
    };
    join_with(by_form.try_emplace(triage::steady_form(tests[at].id), at).first->second);
    for (const std::string& tie : tests[at].ties)
      join_with(by_tie.try_emplace(tie, at).first->second);
  }
  TestGroups groups;
  std::vector<std::size_t> group_of(tests.size());
  std::unordered_set<std::string_view> placed;
  for (std::size_t at = 0; at < tests.size(); ++at) {
    if (first_of(at) == at) {
      group_of[at] = groups.size();
      groups.emplace_back();
    }
    if (placed.insert(tests[at].id).second) groups[group_of[first_of(at)]].push_back(tests[at].id);
  }
  return groups;
}

std::string selection_error(const std::vector<results::ListedTest>& all,
                            const std::vector<std::string>& wanted,
                            const std::vector<results::ListedTest>& found) {
  const std::unordered_set<std::string_view> names(wanted.begin(), wanted.end());
  std::unordered_map<std::string, std::int64_t> surplus;
  for (const results::ListedTest& test : found) ++surplus[triage::steady_form(test.id)];
  for (const results::ListedTest& test : all) {
    if (names.contains(test.id)) --surplus[triage::steady_form(test.id)];
  }
  for (const std::string& id : wanted) {
    if (surplus[triage::steady_form(id)] < 0)
      return fmt::format("{} is listed, and then cannot be selected by that id", id);
  }
  for (const results::ListedTest& test : found) {
    if (surplus[triage::steady_form(test.id)] > 0)
      return fmt::format("its `run` selects tests in a way that would repeat {}", test.id);
  }
  return {};
}

}  // namespace regraft::worker
