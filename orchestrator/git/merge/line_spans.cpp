#include "git/merge/line_spans.hpp"

#include <algorithm>

#include "git/merge/line_diff.hpp"

namespace regraft::git {
namespace {

// The first edit that does not end before this offset of the later text.
auto edit_reaching(const std::vector<SpanEdit>& edits, std::size_t offset) {
  return std::ranges::partition_point(
      edits, [offset](const SpanEdit& edit) { return edit.after.end < offset; });
}

// An offset in an edit, or at its edge, goes to that `edge` of what the edit replaced.
std::size_t offset_before(const std::vector<SpanEdit>& edits, std::size_t offset,
                          std::size_t Span::* edge) {
  const auto next = edit_reaching(edits, offset);
  if (next != edits.end() && next->after.begin <= offset) return next->before.*edge;
  if (next == edits.begin()) return offset;
  return std::prev(next)->before.end + (offset - std::prev(next)->after.end);
}

}  // namespace

Span span_of(std::string_view text, std::string_view part) {
  return {offset_in(text, part), offset_in(text, part) + part.size()};
}

std::vector<SpanEdit> span_edits(std::string_view before, std::string_view after) {
  if (!is_diffable(before) || !is_diffable(after)) return {{{0, before.size()}, {0, after.size()}}};
  std::vector<SpanEdit> edits;
  for (const Hunk& hunk : diff_lines(before, after)) {
    edits.push_back({span_of(before, hunk.before), span_of(after, hunk.after)});
  }
  return edits;
}

bool touches(const std::vector<SpanEdit>& edits, const std::vector<Span>& spans) {
  return std::ranges::any_of(spans, [&](const Span& span) {
    const auto next = edit_reaching(edits, span.begin);
    return next != edits.end() && next->after.begin <= span.end;
  });
}

std::vector<Span> trace_back(const std::vector<SpanEdit>& edits, std::vector<Span> spans) {
  for (Span& span : spans) {
    span = {offset_before(edits, span.begin, &Span::begin),
            offset_before(edits, span.end, &Span::end)};
  }
  return spans;
}

}  // namespace regraft::git
