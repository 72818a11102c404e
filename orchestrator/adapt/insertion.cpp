#include "adapt/insertion.hpp"

#include <algorithm>
#include <tuple>

#include "base/text.hpp"

namespace regraft::adapt {
namespace {

LineSpan added_by(const Hunk& hunk, const Edit& edit) {
  return slice(hunk.theirs, edit.new_begin, edit.new_end);
}

bool closes_what_it_did_not_open(LineSpan lines) {
  int depth = 0;
  return std::ranges::any_of(
      lines, [&](std::string_view line) { return (depth += bracket_balance(line)) < 0; });
}

std::string_view line_above(const Hunk& hunk, const Lines& side, std::size_t place) {
  return place > 0 ? side[place - 1] : hunk.above.empty() ? "" : hunk.above.back();
}

std::size_t column_below(const Hunk& hunk, const Lines& side, std::size_t place) {
  const LineSpan rest = slice(side, place, side.size());
  return first_column(std::ranges::all_of(rest, is_blank) ? LineSpan(hunk.below) : rest);
}

bool continues(std::string_view line) {
  return trim(line).ends_with('\\') || trim(line).ends_with(',');
}

// The new lines do not part a header from its body, or join a block that only the branch has.
bool fits_at(const Hunk& hunk, const Edit& edit, std::size_t place, std::string_view text) {
  const std::size_t column = first_column(lines_of(text));
  const std::size_t ours_below = column_below(hunk, hunk.ours, place);
  const std::size_t base_below = column_below(hunk, hunk.base, edit.begin);
  const std::size_t base_column = first_column(added_by(hunk, edit));
  if (column != base_column && base_below == base_column) return ours_below == column;
  return ours_below <= column || base_below > base_column;
}

// Where the branch's list ends at that place, its last entry hands the separator on.
std::optional<Placement> with_separators(const Hunk& hunk, const Edit& edit, Placement placed) {
  const std::string_view ours = line_above(hunk, hunk.ours, placed.begin);
  const bool is_continued = continues(line_above(hunk, hunk.base, edit.begin));
  if (is_continued == continues(ours)) return placed;
  if (!is_continued || placed.begin == 0 || is_blank(ours) || !continues(placed.text) ||
      first_column({&ours, 1}) != first_column(lines_of(placed.text))) {
    return std::nullopt;
  }
  const std::size_t end = placed.text.find_last_not_of(" \t\r\n,\\") + 1;
  return Placement{Strategy::kListEntries, placed.begin - 1, placed.end,
                   std::string(ours.substr(0, ours.find_last_not_of("\r\n") + 1)) +
                       placed.text.substr(end) + placed.text.substr(0, end) +
                       std::string(ours.substr(ours.find_last_not_of("\r\n") + 1))};
}

// Lines that end a block on trunk end it on the branch too, after any that only it has.
std::size_t end_of_block(const Hunk& hunk, const Edit& edit, const Hunk::Gap& gap) {
  const std::size_t column = first_column(added_by(hunk, edit));
  std::size_t place = gap.our_begin;
  if (column_below(hunk, hunk.base, edit.begin) >= column) return place;
  while (place < gap.our_end && column_below(hunk, hunk.ours, place) >= column) ++place;
  return place;
}

// Both sides added a paragraph, such as a function or a test, and neither runs into the other.
bool are_paragraphs(LineSpan added, LineSpan own) {
  return ((is_blank(added.front()) && is_blank(own.front())) ||
          (is_blank(added.back()) && is_blank(own.back()))) &&
         first_column(added) == first_column(own) && bracket_balance(text_of(own)) == 0 &&
         !closes_what_it_did_not_open(own) && !closes_what_it_did_not_open(added);
}

// One entry a line, all at one depth, and unlike statements, whose order matters.
bool are_entries(LineSpan lines, std::size_t column) {
  return std::ranges::all_of(lines, [&](std::string_view line) {
    if (is_blank(line)) return true;
    const std::string_view entry = trim(line);
    const bool is_import = entry.starts_with("import ") || entry.starts_with("use ");
    return first_column({&line, 1}) == column && bracket_balance(line) == 0 &&
           (is_import || column == 0 || continues(line) || entry.starts_with("- ") ||
            entry.starts_with("* ") || entry.find_first_of(";=(") == std::string_view::npos);
  });
}

// Among entries that only the branch has: in order if those are, else last if both sides
// added theirs at one place.
std::optional<std::size_t> place_in_list(const Hunk& hunk, LineSpan added, const Hunk::Gap& gap) {
  const LineSpan entries = slice(hunk.ours, gap.our_begin, gap.our_end);
  const std::size_t column = first_column(added);
  if (!are_entries(added, column) || !are_entries(entries, column)) return std::nullopt;
  if (std::ranges::is_sorted(entries) && std::ranges::none_of(entries, is_blank)) {
    const auto next = std::ranges::lower_bound(entries, added.front());
    return gap.our_begin + static_cast<std::size_t>(next - entries.begin());
  }
  return gap.begin == gap.end ? std::optional(gap.our_end) : std::nullopt;
}

// The branch has its own version of them, which a second copy would clash with.
bool repeats_the_branch(LineSpan added, LineSpan own) {
  const auto repeated = std::ranges::count_if(added, [&](std::string_view line) {
    return is_distinctive(line) && std::ranges::find(own, line) != own.end();
  });
  return repeated > 0 && repeated * 3 >= std::ranges::count_if(added, is_distinctive);
}

// As its nearest neighbour is, where the branch indents that differently.
std::optional<std::string> indented_for_branch(const Hunk& hunk, const Edit& edit) {
  std::string text = text_of(added_by(hunk, edit));
  for (const std::size_t at : {edit.begin - 1, edit.begin}) {
    if (at >= hunk.base.size() || is_blank(hunk.base[at])) continue;
    const auto& other = hunk.in_ours[at];
    if (!other || indent_of(hunk.base[at]) == indent_of(hunk.ours[*other])) continue;
    // A continuation line is aligned with something, so ask the line that starts the statement.
    std::size_t start = at;
    const std::size_t column = first_column(added_by(hunk, edit));
    while (start > 0 && first_column({&hunk.base[start], 1}) > column) --start;
    const auto& our_start = hunk.in_ours[start];
    return our_start ? reindent(text, hunk.base[start], hunk.ours[*our_start]) : std::nullopt;
  }
  return text;
}

}  // namespace

Edit slide_to_block(const Hunk& hunk, Edit edit, std::size_t lowest, std::size_t highest) {
  const auto cost = [&hunk](const Edit& at) {
    const LineSpan added = added_by(hunk, at);
    const Hunk::Gap gap = hunk.gap_at(at.begin);
    return std::tuple(closes_what_it_did_not_open(added), first_column(added),
                      gap.begin != at.begin && gap.end != at.begin);
  };
  while (edit.begin < highest && hunk.base[edit.begin] == hunk.theirs[edit.new_begin]) {
    edit = {edit.begin + 1, edit.end + 1, edit.new_begin + 1, edit.new_end + 1};
  }
  Edit best = edit;
  while (edit.begin > lowest && hunk.base[edit.begin - 1] == hunk.theirs[edit.new_end - 1]) {
    edit = {edit.begin - 1, edit.end - 1, edit.new_begin - 1, edit.new_end - 1};
    if (cost(edit) < cost(best)) best = edit;
  }
  return best;
}

bool is_in_absent_block(const Hunk& hunk, const Edit& edit) {
  const LineSpan lacked = slice(hunk.base, hunk.gap_at(edit.begin).begin, edit.begin);
  const std::size_t column = first_column(added_by(hunk, edit));
  return bracket_balance(text_of(lacked)) > 0 ||
         std::ranges::any_of(lacked, [&](std::string_view line) {
           return !is_blank(line) && first_column({&line, 1}) < column;
         });
}

std::optional<Placement> place_insertion(const Hunk& hunk, const Edit& edit) {
  const LineSpan added = added_by(hunk, edit);
  const Hunk::Gap gap = hunk.gap_at(edit.begin);
  const LineSpan own = slice(hunk.ours, gap.our_begin, gap.our_end);
  if (!std::ranges::search(own, added).empty()) {
    return Placement{Strategy::kAlreadyThere, gap.our_begin, gap.our_begin};
  }
  const std::optional<std::string> text = indented_for_branch(hunk, edit);
  if (!text || repeats_the_branch(added, own)) return std::nullopt;

  const bool has_above = gap.begin == edit.begin;
  const bool has_below = gap.end == edit.begin;
  Strategy strategy = has_above && has_below ? Strategy::kTouchingEdits : Strategy::kMissingContext;
  std::optional<std::size_t> place;
  if (own.empty()) {
    if (!is_in_absent_block(hunk, edit)) place = gap.our_begin;
  } else if (has_above != has_below) {
    place = has_above ? end_of_block(hunk, edit, gap) : gap.our_end;
  } else if (has_above && are_paragraphs(added, own)) {
    place = gap.our_end;
  } else {
    strategy = Strategy::kListEntries;
    place = place_in_list(hunk, added, gap);
  }
  if (!place || !fits_at(hunk, edit, *place, *text)) return std::nullopt;
  if (*text != text_of(added)) strategy = Strategy::kReformatted;
  return with_separators(hunk, edit, {strategy, *place, *place, *text});
}

}  // namespace regraft::adapt
