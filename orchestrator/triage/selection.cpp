#include "triage/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/glob.hpp"
#include "base/text.hpp"

namespace regraft::triage {
namespace {

// Why a suite runs, from the weakest sign of a failure to the strongest.
enum class Sign { kNone, kPrecaution, kPathChanged, kTestChanged, kRegressedBefore };

struct Choice {
  Sign sign;
  std::string reason;
};

// A path that nothing accounts for may affect anything. A test file is never ignored.
std::optional<std::string> unclaimed_path(const std::vector<SuiteFacts>& suites,
                                          const ChangeFacts& change) {
  for (const std::string& path : change.paths) {
    const bool claimed = std::ranges::any_of(
        suites, [&](const SuiteFacts& suite) { return glob_match_any(suite.paths, path); });
    const bool ignored =
        glob_match_any(change.ignore_paths, path) && !glob_match_any(change.test_paths, path);
    if (!claimed && !ignored) return path;
  }
  return std::nullopt;
}

// A folder's name without its final `/` selects the suite too, but rules out no other.
bool selects(const SuiteFacts& suite, const std::string& path) {
  return std::ranges::any_of(suite.paths, [&](const std::string& pattern) {
    return glob_match(pattern, path) ||
           (!pattern.ends_with('*') && glob_match(pattern + "/", path));
  });
}

Choice choose(const SuiteFacts& suite, const ChangeFacts& change,
              const std::optional<std::string>& unclaimed) {
  if (suite.regressed_with_these_paths) {
    return {Sign::kRegressedBefore, "it found a regression before, when these paths changed"};
  }
  const std::string* claimed = nullptr;
  for (const std::string& path : change.paths) {
    const bool is_claimed = selects(suite, path);
    if ((is_claimed || contains(suite.command, path)) && glob_match_any(change.test_paths, path)) {
      return {Sign::kTestChanged, fmt::format("its test file {} changed", path)};
    }
    if (is_claimed && claimed == nullptr) claimed = &path;
  }
  if (claimed != nullptr) return {Sign::kPathChanged, fmt::format("{} changed", *claimed)};
  if (suite.paths.empty()) return {Sign::kPrecaution, "it has no `paths`, so it always runs"};
  if (change.paths.empty()) return {Sign::kPrecaution, "head and base hold the same files"};
  if (unclaimed) {
    return {Sign::kPrecaution, fmt::format("{} changed, and no suite claims it", *unclaimed)};
  }
  return {Sign::kNone, "none of its paths changed"};
}

}  // namespace

std::vector<Selected> select_suites(const std::vector<SuiteFacts>& suites,
                                    const ChangeFacts& change) {
  const std::optional<std::string> unclaimed = unclaimed_path(suites, change);
  std::vector<Choice> choices;
  std::vector<std::size_t> order;
  for (const SuiteFacts& suite : suites) {
    order.push_back(choices.size());
    choices.push_back(choose(suite, change, unclaimed));
  }
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    if (choices[a].sign != choices[b].sign) return choices[a].sign > choices[b].sign;
    return suites[a].recent_regressions > suites[b].recent_regressions;
  });
  std::vector<Selected> selected;
  selected.reserve(order.size());
  for (const std::size_t i : order) {
    selected.push_back({suites[i].name, choices[i].sign != Sign::kNone, choices[i].reason});
  }
  return selected;
}

}  // namespace regraft::triage
