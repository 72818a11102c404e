#include "policy/splitting.hpp"

#include <algorithm>
#include <numeric>

namespace regraft::policy {
namespace {

using Groups = std::vector<std::vector<std::string>>;

// Empty where no test is known to take any time.
std::vector<Duration> lengths_of(const Groups& groups, const Durations& durations) {
  constexpr Duration kLeast(1);  // Or all the tests that report no time would go in one part.
  std::vector<Duration> lengths(groups.size());
  std::vector<int> unknown(groups.size());
  Duration total{};
  int known = 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const std::string& test : groups[group]) {
      const auto stored = durations.find(test);
      if (stored == durations.end()) {
        ++unknown[group];
        continue;
      }
      lengths[group] += std::max(stored->second, kLeast);
      total += stored->second;
      ++known;
    }
  }
  if (total <= Duration()) return {};
  for (std::size_t group = 0; group < groups.size(); ++group) {
    lengths[group] += unknown[group] * std::max(total / known, kLeast);
  }
  return lengths;
}

}  // namespace

std::vector<Part> split_tests(const Groups& groups, const Durations& durations, std::size_t count) {
  std::vector<Part> parts(std::min(std::max<std::size_t>(count, 1), groups.size()));
  std::vector<std::size_t> part_of(groups.size());
  const std::vector<Duration> lengths = lengths_of(groups, durations);
  if (lengths.empty()) {
    for (std::size_t group = 0; group < groups.size(); ++group) {
      part_of[group] = group * parts.size() / groups.size();
    }
  } else {
    std::vector<std::size_t> order(groups.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return lengths[at]; });
    for (const std::size_t group : order) {
      const auto shortest = std::ranges::min_element(parts, {}, &Part::length);
      shortest->length += lengths[group];
      part_of[group] = static_cast<std::size_t>(shortest - parts.begin());
    }
  }
  for (std::size_t group = 0; group < groups.size(); ++group) {
    std::ranges::copy(groups[group], std::back_inserter(parts[part_of[group]].tests));
  }
  std::erase_if(parts, [](const Part& part) { return part.tests.empty(); });
  std::ranges::stable_sort(parts, std::greater(), &Part::length);
  return parts;
}

}  // namespace regraft::policy
