#include "config/starter/trunk.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <utility>

namespace regraft::config::starter {

std::vector<std::string> release_branches(std::vector<std::string> branches) {
  static const RE2 kRelease(R"((?:release|releases|stable|maint|maintenance|rel)[/-].+)"
                            R"(|[rv]?\d+[.-]\d+(?:\.x|-(?:stable|test|maintenance))?)",
                            RE2::Latin1);
  static const RE2 kVersioned(R"((.*?)\d+(?:\.\d+)+(?:\.[xy])?)", RE2::Latin1);
  constexpr std::size_t kShortestSeries = 3;
  std::vector<std::string> found;
  std::map<std::string, std::vector<std::string>> series;
  for (std::string& branch : branches) {
    std::string stem;
    if (RE2::FullMatch(branch, kRelease)) {
      found.push_back(std::move(branch));
    } else if (RE2::FullMatch(branch, kVersioned, &stem)) {
      series[stem].push_back(std::move(branch));
    }
  }
  if (!found.empty()) return found;
  for (auto& [stem, members] : series) {
    if (members.size() >= std::max(kShortestSeries, found.size() + 1)) found = std::move(members);
  }
  return found;
}

std::string choose_trunk(const std::vector<TrunkCandidate>& candidates) {
  // Any other branch that is close to the release is likelier a backport than trunk.
  const auto rank = [](const TrunkCandidate& candidate) {
    const bool is_usual = candidate.standing == TrunkCandidate::Standing::kUsualName;
    return std::pair(candidate.standing, is_usual ? candidate.lacks.value_or(0) : 0);
  };
  const TrunkCandidate* best = nullptr;
  for (const TrunkCandidate& candidate : candidates) {
    if (!candidate.lacks) continue;
    if (best == nullptr || rank(candidate) < rank(*best)) best = &candidate;
  }
  return best == nullptr ? "" : best->name;
}

}  // namespace regraft::config::starter
