#include "git/merge/histogram.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace regraft::git {
namespace {

using Line = std::int32_t;

constexpr Line kNoLine = -1;
constexpr Line kMostOccurrences = 64;  // git does not align by lines that are more common.
constexpr std::int64_t kMostAlignSteps = 20'000'000;

std::vector<std::string_view> whole_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  lines.reserve(text.size() / 24);
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// One of the two texts. Equal lines have the same kind.
struct Side {
  std::vector<Line> kinds;
  std::vector<char> changed = std::vector<char>(kinds.size(), 1);

  [[nodiscard]] Line size() const { return static_cast<Line>(kinds.size()); }
  [[nodiscard]] bool is_changed(Line line) const {
    return line >= 0 && line < size() && changed[line] != 0;
  }
};

// Lines [old_begin, old_end) of the old text, beside [new_begin, new_end) of the new one.
struct Region {
  Line old_begin = 0;
  Line old_end = 0;
  Line new_begin = 0;
  Line new_end = 0;
};

// Keeps a long run of rare lines that both texts have, then does the same before and after it.
class Aligner {
 public:
  Aligner(Side& old_side, Side& new_side)
      : old_(old_side), new_(new_side), occurrences_(old_.size()), next_(old_.size()) {}

  [[nodiscard]] bool align() {
    std::vector<Region> waiting = {{0, old_.size(), 0, new_.size()}};
    while (!waiting.empty()) {
      const Region region = waiting.back();
      waiting.pop_back();
      if (region.old_begin == region.old_end || region.new_begin == region.new_end) continue;
      search(region);
      if (steps_ > kMostAlignSteps || (shares_a_line_ && rarity_ > kMostOccurrences)) return false;
      if (!shares_a_line_) continue;
      std::fill(old_.changed.begin() + best_.old_begin, old_.changed.begin() + best_.old_end, 0);
      std::fill(new_.changed.begin() + best_.new_begin, new_.changed.begin() + best_.new_end, 0);
      waiting.push_back({region.old_begin, best_.old_begin, region.new_begin, best_.new_begin});
      waiting.push_back({best_.old_end, region.old_end, best_.new_end, region.new_end});
    }
    return true;
  }

 private:
  struct Occurrences {  // Of one kind, in the region's old lines.
    Line first = kNoLine;
    Line count = 0;
  };

  void search(const Region& region) {
    for (Line line = region.old_end - 1; line >= region.old_begin; --line) {
      Occurrences& seen = occurrences_[old_.kinds[line]];
      next_[line] = seen.first;
      seen = {line, seen.count + 1};
    }
    best_ = {0, 1, 0, 1};  // So a run of one line wins only by being rarer.
    rarity_ = kMostOccurrences + 1;
    shares_a_line_ = false;
    for (Line line = region.new_begin; line < region.new_end && steps_ <= kMostAlignSteps;) {
      line = try_runs_through(line, region);
    }
    for (Line line = region.old_begin; line < region.old_end; ++line) {
      occurrences_[old_.kinds[line]] = {};
    }
    steps_ += (region.old_end - region.old_begin) + (region.new_end - region.new_begin);
  }

  // Returns the first new line past all of them.
  Line try_runs_through(Line new_line, const Region& region) {
    const Line kind = new_.kinds[new_line];
    Line past = new_line + 1;
    if (kind >= old_.size() || occurrences_[kind].count == 0) return past;
    shares_a_line_ = true;
    if (occurrences_[kind].count > rarity_) return past;
    for (Line old_line = occurrences_[kind].first; old_line != kNoLine;) {
      const Region run = run_through(old_line, new_line, region);
      const Line length = run.old_end - run.old_begin;
      Line rarity = occurrences_[kind].count;
      for (Line line = run.old_begin; line < run.old_end && rarity > 1; ++line) {
        rarity = std::min(rarity, occurrences_[old_.kinds[line]].count);
      }
      if (length > best_.old_end - best_.old_begin || rarity < rarity_) {
        best_ = run;
        rarity_ = rarity;
      }
      steps_ += length;
      past = std::max(past, run.new_end);
      while (old_line != kNoLine && old_line < run.old_end) old_line = next_[old_line];
    }
    return past;
  }

  [[nodiscard]] Region run_through(Line old_line, Line new_line, const Region& region) const {
    Region run{old_line, old_line + 1, new_line, new_line + 1};
    while (run.old_begin > region.old_begin && run.new_begin > region.new_begin &&
           old_.kinds[run.old_begin - 1] == new_.kinds[run.new_begin - 1]) {
      --run.old_begin, --run.new_begin;
    }
    while (run.old_end < region.old_end && run.new_end < region.new_end &&
           old_.kinds[run.old_end] == new_.kinds[run.new_end]) {
      ++run.old_end, ++run.new_end;
    }
    return run;
  }

  Side& old_;
  Side& new_;
  std::vector<Occurrences> occurrences_;  // By kind.
  std::vector<Line> next_;                // The next old line of the same kind.
  Region best_;
  Line rarity_ = 0;  // How often the best run's rarest line occurs.
  bool shares_a_line_ = false;
  std::int64_t steps_ = 0;
};

// The changed lines, if any, between two unchanged ones. Both sides have equally many groups.
class ChangeGroup {
 public:
  explicit ChangeGroup(Side& side) : side_(side) { grow(); }

  [[nodiscard]] Line begin() const { return begin_; }
  [[nodiscard]] Line end() const { return end_; }
  [[nodiscard]] Line size() const { return end_ - begin_; }
  [[nodiscard]] bool is_last() const { return end_ == side_.size(); }

  void next() { become(end_ + 1); }
  void previous() { become(begin_ - 1); }

  // A group can move by a line where the line that it gains equals the one that it loses.
  bool slide_up() { return begin_ > 0 && trade(end_ - 1, begin_ - 1, -1); }
  bool slide_down() { return !is_last() && trade(begin_, end_, 1); }

 private:
  bool trade(Line lost, Line gained, Line step) {
    if (side_.kinds[lost] != side_.kinds[gained]) return false;
    std::swap(side_.changed[lost], side_.changed[gained]);
    begin_ += step;
    end_ += step;
    grow();
    return true;
  }

  void become(Line place) {
    begin_ = end_ = place;
    grow();
  }

  void grow() {
    while (side_.is_changed(begin_ - 1)) --begin_;
    while (side_.is_changed(end_)) ++end_;
  }

  Side& side_;
  Line begin_ = 0;
  Line end_ = 0;
};

// Joins the groups that it can reach, and ends as low as it can: beside a change of the other
// side's where there is one.
void settle_group(ChangeGroup& group, ChangeGroup& other) {
  bool can_face_a_change = false;
  for (Line size = 0; size != group.size();) {
    size = group.size();
    while (group.slide_up()) other.previous();
    can_face_a_change = other.size() > 0;
    while (group.slide_down()) {
      other.next();
      can_face_a_change = can_face_a_change || other.size() > 0;
    }
  }
  while (can_face_a_change && other.size() == 0 && group.slide_up()) other.previous();
}

void settle_groups(Side& side, Side& other_side) {
  ChangeGroup group(side);
  for (ChangeGroup other(other_side);; group.next(), other.next()) {
    if (group.size() > 0) settle_group(group, other);
    if (group.is_last()) return;
  }
}

std::string_view text_of_group(std::string_view text, const std::vector<std::string_view>& lines,
                               const ChangeGroup& group) {
  const auto offset = [&](std::size_t line) {
    return line < lines.size() ? offset_in(text, lines[line]) : text.size();
  };
  return text.substr(offset(group.begin()), offset(group.end()) - offset(group.begin()));
}

}  // namespace

HistogramDiff::HistogramDiff(std::string_view base)
    : base_(base),
      lines_(whole_lines(base)),
      first_lines_(std::bit_ceil(2 * lines_.size() + 1), kNoLine) {
  kinds_.reserve(lines_.size());
  for (const std::string_view line : lines_) {
    Line& first = first_lines_[slot_of(line)];
    if (first == kNoLine) first = static_cast<Line>(kinds_.size());
    kinds_.push_back(first);
  }
}

std::size_t HistogramDiff::slot_of(std::string_view line) const {
  const std::size_t mask = first_lines_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(line) & mask;
  while (first_lines_[slot] != kNoLine && lines_[first_lines_[slot]] != line) {
    slot = (slot + 1) & mask;
  }
  return slot;
}

std::vector<Line> HistogramDiff::kinds_of(const std::vector<std::string_view>& lines) const {
  std::vector<Line> kinds;
  kinds.reserve(lines.size());
  std::unordered_map<std::string_view, Line> new_kinds;
  std::size_t expected = 0;  // Most lines follow the line that they follow in the base.
  for (const std::string_view line : lines) {
    if (expected < lines_.size() && lines_[expected] == line) {
      kinds.push_back(kinds_[expected++]);
    } else if (const Line first = first_lines_[slot_of(line)]; first != kNoLine) {
      kinds.push_back(first);
      expected = first + 1;
    } else {
      const auto unused = static_cast<Line>(lines_.size() + new_kinds.size());
      kinds.push_back(new_kinds.try_emplace(line, unused).first->second);
    }
  }
  return kinds;
}

std::optional<std::vector<Hunk>> HistogramDiff::hunks_to(std::string_view text) const {
  const std::vector<std::string_view> lines = whole_lines(text);
  Side old_side{kinds_};
  Side new_side{kinds_of(lines)};
  if (!Aligner(old_side, new_side).align()) return std::nullopt;
  settle_groups(old_side, new_side);
  settle_groups(new_side, old_side);

  std::vector<Hunk> hunks;
  ChangeGroup removed(old_side);
  for (ChangeGroup added(new_side);; removed.next(), added.next()) {
    if (removed.size() > 0 || added.size() > 0) {
      hunks.push_back({text_of_group(base_, lines_, removed), text_of_group(text, lines, added)});
    }
    if (removed.is_last()) return hunks;
  }
}

}  // namespace regraft::git
