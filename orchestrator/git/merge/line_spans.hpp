// Following runs of lines from one version of a text to an earlier one.
#pragma once

#include <string_view>
#include <vector>

namespace regraft::git {

// Byte offsets of whole lines. An empty span lies between two lines.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool operator==(const Span&) const = default;
};

struct SpanEdit {
  Span before;
  Span after;
};

[[nodiscard]] Span span_of(std::string_view text, std::string_view part);
// In order. Texts that are not diffable differ as a whole.
[[nodiscard]] std::vector<SpanEdit> span_edits(std::string_view before, std::string_view after);

// Whether an edit overlaps or adjoins one of these spans of the later text, as makes git conflict.
[[nodiscard]] bool touches(const std::vector<SpanEdit>& edits, const std::vector<Span>& spans);
// Where spans of the later text were in the earlier one. Each takes in the edits that touch it.
[[nodiscard]] std::vector<Span> trace_back(const std::vector<SpanEdit>& edits,
                                           std::vector<Span> spans);

}  // namespace regraft::git
