#include "adapt/hunk.hpp"

namespace regraft::adapt {

Hunk::Hunk(const Versions& versions, std::string_view text_above, std::string_view text_below)
    : base(lines_of(versions.base)),
      ours(lines_of(versions.ours)),
      theirs(lines_of(versions.theirs)),
      in_ours(counterparts(base, ours)),
      above(lines_of(text_above)),
      below(lines_of(text_below)) {}

Hunk::Gap Hunk::gap_at(std::size_t place) const {
  Gap gap{place, place, 0, ours.size()};
  while (gap.begin > 0 && !in_ours[gap.begin - 1]) --gap.begin;
  while (gap.end < base.size() && !in_ours[gap.end]) ++gap.end;
  if (gap.begin > 0) gap.our_begin = in_ours[gap.begin - 1].value_or(0) + 1;
  if (gap.end < base.size()) gap.our_end = in_ours[gap.end].value_or(0);
  return gap;
}

std::optional<std::string> reindent(std::string_view text, std::string_view from,
                                    std::string_view to) {
  from = indent_of(from);
  to = indent_of(to);
  if (from == to) return std::string(text);
  std::string shifted;
  for (std::string_view line : lines_of(text)) {
    if (!is_blank(line)) {
      if (!line.starts_with(from)) return std::nullopt;
      line.remove_prefix(from.size());
      shifted += to;
    }
    shifted += line;
  }
  return shifted;
}

}  // namespace regraft::adapt
