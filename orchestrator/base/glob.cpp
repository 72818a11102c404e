#include "base/glob.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace regraft {
namespace {

// Matches items against a pattern in which some elements stand for any run of items. Going back
// only to the latest such element is enough, so no pattern takes exponential time.
template <class Sequence, class IsRun, class Fits>
bool match_with_runs(const Sequence& pattern, const Sequence& items, IsRun is_run, Fits fits) {
  std::size_t at = 0;
  std::size_t item = 0;
  std::size_t after_run = 0;  // 0 until a run has been seen.
  std::size_t run_end = 0;
  while (item < items.size()) {
    if (at < pattern.size() && is_run(pattern[at])) {
      after_run = ++at;
      run_end = item;
    } else if (at < pattern.size() && fits(pattern[at], items[item])) {
      ++at;
      ++item;
    } else if (after_run != 0) {
      at = after_run;
      item = ++run_end;
    } else {
      return false;
    }
  }
  return std::all_of(pattern.begin() + static_cast<std::ptrdiff_t>(at), pattern.end(), is_run);
}

bool match_component(std::string_view pattern, std::string_view name) {
  return match_with_runs(
      pattern, name, [](char wanted) { return wanted == '*'; },
      [](char wanted, char found) { return wanted == '?' || wanted == found; });
}

}  // namespace

bool glob_match(std::string_view pattern, std::string_view path) {
  if (pattern == "./" || pattern == "/") return true;
  if (pattern.starts_with("./")) pattern.remove_prefix(1);
  if (pattern.starts_with('/')) pattern.remove_prefix(1);
  std::vector<std::string_view> components = split(pattern, '/');
  if (pattern.ends_with('/')) components.back() = "**";
  return match_with_runs(
      components, split(path, '/'), [](std::string_view wanted) { return wanted == "**"; },
      match_component);
}

bool glob_match_any(const std::vector<std::string>& patterns, std::string_view path) {
  return std::ranges::any_of(patterns,
                             [path](const auto& pattern) { return glob_match(pattern, path); });
}

}  // namespace regraft
