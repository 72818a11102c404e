#include "adapt/diff.hpp"

#include <algorithm>
#include <unordered_map>

namespace regraft::adapt {
namespace {

constexpr std::size_t kFewComparisons = 40'000;
constexpr std::size_t kMaxComparisons = 1'000'000;
constexpr std::size_t kMaxSimilarityComparisons = 2'500;

// The pairs, in order, whose worth adds up to the most. A worth of 0 forbids a pair.
template <typename Worth>
Counterparts best_pairs(LineSpan before, LineSpan after, const Worth& worth) {
  const std::size_t width = after.size() + 1;
  std::vector<int> best((before.size() + 1) * width);
  for (std::size_t row = before.size(); row-- > 0;) {
    int* const here = &best[row * width];
    for (std::size_t column = after.size(); column-- > 0;) {
      const int paired = here[width + column + 1] + worth(before[row], after[column]);
      here[column] = std::max({paired, here[width + column], here[column + 1]});
    }
  }
  Counterparts pairs(before.size());
  for (std::size_t row = 0, column = 0; row < before.size() && column < after.size();) {
    const int* const here = &best[row * width + column];
    const int gain = worth(before[row], after[column]);
    if (gain > 0 && *here == here[width + 1] + gain) {
      pairs[row++] = column++;
    } else if (*here == here[width]) {
      ++row;
    } else {
      ++column;
    }
  }
  return pairs;
}

Counterparts equal_pairs(LineSpan before, LineSpan after);

// The longest rising series of lines that each run has once.
std::vector<std::pair<std::size_t, std::size_t>> anchors_of(LineSpan before, LineSpan after) {
  constexpr std::size_t kNone = std::string_view::npos;
  struct Seen {
    int in_before = 0;
    int in_after = 0;
    std::size_t place = 0;
  };
  std::unordered_map<std::string_view, Seen> seen;
  for (const std::string_view line : before) ++seen[line].in_before;
  for (std::size_t at = 0; at < after.size(); ++at) {
    Seen& line = seen[after[at]];
    line = {line.in_before, line.in_after + 1, at};
  }
  std::vector<std::size_t> places(before.size());
  std::vector<std::size_t> previous(before.size(), kNone);
  std::vector<std::size_t> ends;  // Of the best series of each length.
  for (std::size_t at = 0; at < before.size(); ++at) {
    const Seen& line = seen[before[at]];
    if (line.in_before != 1 || line.in_after != 1) continue;
    places[at] = line.place;
    const auto end =
        std::ranges::lower_bound(ends, line.place, {}, [&](auto it) { return places[it]; });
    if (end != ends.begin()) previous[at] = *std::prev(end);
    (end == ends.end() ? ends.emplace_back() : *end) = at;
  }
  std::vector<std::pair<std::size_t, std::size_t>> anchors;
  for (std::size_t at = ends.empty() ? kNone : ends.back(); at != kNone; at = previous[at]) {
    anchors.emplace_back(at, places[at]);
  }
  std::ranges::reverse(anchors);
  return anchors;
}

void copy_pairs(const Counterparts& part, std::size_t row, std::size_t column,
                Counterparts& pairs) {
  for (std::size_t at = 0; at < part.size(); ++at) {
    if (const auto& other = part[at]) pairs[row + at] = column + *other;
  }
}

// Long runs are cut at their anchors first, as in a patience diff.
Counterparts inner_pairs(LineSpan before, LineSpan after) {
  const std::size_t size = before.size() * after.size();
  auto anchors =
      size > kFewComparisons ? anchors_of(before, after) : decltype(anchors_of({}, {}))();
  if (anchors.empty() && size <= kMaxComparisons) {
    return best_pairs(before, after, [](auto left, auto right) {
      return left != right ? 0 : is_blank(left) ? 1 : 3;
    });
  }
  Counterparts pairs(before.size());
  if (anchors.empty()) return pairs;
  anchors.emplace_back(before.size(), after.size());
  std::size_t row = 0;
  std::size_t column = 0;
  for (const auto& [end, new_end] : anchors) {
    copy_pairs(equal_pairs(before.subspan(row, end - row), after.subspan(column, new_end - column)),
               row, column, pairs);
    if (end < before.size()) pairs[end] = new_end;
    row = end + 1;
    column = new_end + 1;
  }
  return pairs;
}

Counterparts equal_pairs(LineSpan before, LineSpan after) {
  Counterparts pairs(before.size());
  std::size_t head = 0;
  while (!before.empty() && !after.empty() && before.front() == after.front()) {
    pairs[head] = head;
    ++head;
    before = before.subspan(1);
    after = after.subspan(1);
  }
  while (!before.empty() && !after.empty() && before.back() == after.back()) {
    before = before.first(before.size() - 1);
    after = after.first(after.size() - 1);
    pairs[head + before.size()] = head + after.size();
  }
  if (!before.empty() && !after.empty()) copy_pairs(inner_pairs(before, after), head, head, pairs);
  return pairs;
}

int worth_as_counterparts(std::string_view left, std::string_view right) {
  if (left == right) return is_distinctive(left) ? 120 : 30;
  const double share = similarity(left, right);
  if (share < kSimilar) return 0;
  return static_cast<int>(share * (is_distinctive(left) ? 100 : 25));
}

}  // namespace

std::vector<Edit> diff(LineSpan before, LineSpan after) {
  const Counterparts pairs = equal_pairs(before, after);
  std::vector<Edit> edits;
  Edit next;
  for (std::size_t at = 0; at <= pairs.size(); ++at) {
    const std::optional<std::size_t> other = at == pairs.size() ? after.size() : pairs[at];
    if (!other) continue;
    if (next.begin < at || next.new_begin < *other) {
      edits.push_back({next.begin, at, next.new_begin, *other});
    }
    next = {.begin = at + 1, .new_begin = *other + 1};
  }
  return edits;
}

Counterparts counterparts(LineSpan before, LineSpan after) {
  if (before.size() * after.size() > kMaxSimilarityComparisons) return equal_pairs(before, after);
  return best_pairs(before, after, worth_as_counterparts);
}

}  // namespace regraft::adapt
